package main

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "example.com/croupier/client/gen/croupier/v1"
)

const deadline = 5 * time.Second

// pauses are the waits after each failure in a row. After the last, the client gives up.
var pauses = []time.Duration{100 * time.Millisecond, 500 * time.Millisecond, 2 * time.Second, 5 * time.Second, 10 * time.Second}

// steady is how long a watch must last to have worked, since a quiet table's brings nothing before its connection grows
// old. It is longer than a failed attempt to connect can take.
var steady = 30 * time.Second

// isPassing reports whether the same request may succeed later.
func isPassing(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable, codes.ResourceExhausted, codes.DeadlineExceeded:
		return true
	case codes.Canceled, codes.Internal, codes.Unknown: // How a proxy reports a broken connection.
		return reason(err) != "INTERNAL" // The engine's own fault would only come again.
	}
	return false
}

// pauseToRetry waits, if err is worth another try after so many failures before it, and reports whether it is.
func pauseToRetry(ctx context.Context, err error, failures int) bool {
	if !isPassing(err) || failures == len(pauses) {
		return false
	}
	select {
	case <-time.After(pauses[failures]):
		return true
	case <-ctx.Done():
		return false
	}
}

// call sends the same request until it is answered. That is safe for a change only if it carries a request_id.
func call[Request, Reply any](
	ctx context.Context,
	method func(context.Context, Request, ...grpc.CallOption) (Reply, error),
	request Request,
) (Reply, error) {
	for failures := 0; ; failures++ {
		attempt, cancel := context.WithTimeout(ctx, deadline)
		reply, err := method(attempt, request)
		cancel()
		if !pauseToRetry(ctx, err, failures) {
			return reply, err
		}
	}
}

// watch gives handle every version, once and in order, until the game ends. A broken stream resumes where it stopped.
func watch(ctx context.Context, engine pb.GameEngineClient, gameID, playerID string, handle func(*pb.WatchGameResponse) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var last int32
	for failures := 0; ; failures++ {
		opened := time.Now()
		stream, err := engine.WatchGame(ctx, &pb.WatchGameRequest{GameId: gameID, PlayerId: playerID, AfterVersion: proto.Int32(last)})
		for err == nil {
			var version *pb.WatchGameResponse
			if version, err = stream.Recv(); err == nil {
				last, failures = version.GetState().GetVersion(), 0
				if err := handle(version); err != nil {
					return err
				}
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if time.Since(opened) >= steady {
			failures = 0
		}
		if !pauseToRetry(ctx, err, failures) {
			return err
		}
	}
}

// reason is the stable name of a refusal, such as NOT_YOUR_TURN. Match on it, and never on the message.
func reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}
