package croupier

import (
	"errors"
	"slices"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Error is any failure of a call, a move or a watch, except that of its context.
type Error struct {
	Code codes.Code
	// Reason is what to match on: the engine's own, such as NOT_YOUR_TURN, or else NO_ANSWER or REQUEST_TOO_LARGE.
	Reason  string
	Message string
	// Field is the one at fault, such as players[1].id, if there is one.
	Field string
	// Passing reports whether the same request may succeed later. A change that fails so may or may not have been made.
	Passing bool
}

func (e *Error) Error() string { return e.Reason + ": " + e.Message }

// GRPCStatus lets status.Code read it.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

// Reason returns that of the Error in err's chain, or "" if it has none.
func Reason(err error) string {
	if known := (*Error)(nil); errors.As(err, &known) {
		return known.Reason
	}
	return ""
}

// The last three are how a proxy such as nginx reports a broken connection.
var passing = []codes.Code{
	codes.Unavailable, codes.ResourceExhausted, codes.DeadlineExceeded, codes.Canceled, codes.Internal, codes.Unknown,
}

func newError(code codes.Code, reason, message, field string) *Error {
	// The engine's own fault would only come again.
	return &Error{code, reason, message, field, slices.Contains(passing, code) && reason != "INTERNAL"}
}

func isPassing(err error) bool {
	known := (*Error)(nil)
	return errors.As(err, &known) && known.Passing
}

func fromStatus(failure *status.Status) *Error {
	reason, field := "NO_ANSWER", ""
	if failure.Code() == codes.OutOfRange {
		reason = "REQUEST_TOO_LARGE"
	}
	for _, detail := range failure.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			reason = detail.GetReason()
		case *errdetails.BadRequest:
			if violations := detail.GetFieldViolations(); len(violations) > 0 {
				field = violations[0].GetField()
			}
		}
	}
	return newError(failure.Code(), reason, failure.Message(), field)
}
