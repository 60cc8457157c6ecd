package croupier

import (
	"context"
	"crypto/rand"
	"io"
	jitter "math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// connection is a channel on which each call is tried until it is answered, and each failure is an Error.
type connection struct {
	Options
	channel *grpc.ClientConn
	closed  atomic.Bool
}

func (c *connection) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	identified, timeout := withRequestID(request.(proto.Message)), c.Timeout
	if _, err := measure(identified); err != nil {
		return err
	}
	if strings.HasSuffix(method, "/ExportGame") || strings.HasSuffix(method, "/ImportGame") {
		timeout = max(timeout, c.Patience)
	}
	err := c.retry(ctx, time.Now(), func() error {
		attempt, explain, err := c.begin(ctx)
		if err != nil {
			return err
		}
		attempt, cancel := context.WithTimeout(attempt, timeout)
		defer cancel()
		return explain(c.channel.Invoke(attempt, method, identified, reply, options...))
	})
	if strings.HasSuffix(method, "/DeleteGame") && Reason(err) == "GAME_NOT_FOUND" {
		return nil
	}
	return err
}

// NewStream waits for a connection, so that thousands of watches need not keep asking for one.
func (c *connection) NewStream(ctx context.Context, kind *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, explain, err := c.begin(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := c.channel.NewStream(ctx, kind, method, append(options, grpc.WaitForReady(true))...)
	return explained{stream, explain}, explain(err)
}

type explained struct {
	grpc.ClientStream
	explain func(error) error
}

func (e explained) RecvMsg(message any) error { return e.explain(e.ClientStream.RecvMsg(message)) }

func (e explained) SendMsg(message any) error {
	// After io.EOF, RecvMsg has the cause.
	if err := e.ClientStream.SendMsg(message); err != io.EOF {
		return e.explain(err)
	}
	return nil
}

// begin gives an attempt its token, and says what to make of its failure.
func (c *connection) begin(ctx context.Context) (context.Context, func(error) error, error) {
	token := strings.TrimSpace(c.Token())
	if strings.ContainsFunc(token, func(c rune) bool { return c < ' ' || c > '~' }) {
		return nil, nil, newError(codes.Unauthenticated, "BAD_TOKEN", "the token is not one line of ASCII", "")
	}
	if token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	return ctx, func(err error) error {
		switch {
		case err == nil || err == io.EOF:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case c.closed.Load():
			return &Error{Code: codes.Canceled, Reason: "CLIENT_CLOSED", Message: "the client has been closed"}
		}
		failure := fromStatus(status.Convert(err))
		failure.Passing = failure.Passing || failure.Reason == "BAD_TOKEN" && strings.TrimSpace(c.Token()) != token
		return failure
	}, nil
}

func (c *connection) retry(ctx context.Context, since time.Time, attempt func() error) error {
	for failures := 0; ; failures++ {
		if err := attempt(); !isPassing(err) || time.Since(since) >= c.Patience {
			return err
		}
		if err := backOff(ctx, failures); err != nil {
			return err
		}
	}
}

// backOff grows, with jitter, so that a restarted engine is not met by everybody at once.
func backOff(ctx context.Context, failures int) error {
	pause := min(2*time.Second, 50*time.Millisecond<<min(failures, 8))
	select {
	case <-time.After(pause/2 + jitter.N(pause/2)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// withRequestID leaves the caller's request as it is, so that it can be used again for another change.
func withRequestID[Request proto.Message](request Request) Request {
	field := request.ProtoReflect().Descriptor().Fields().ByName("request_id")
	if field != nil && request.ProtoReflect().IsValid() && !request.ProtoReflect().Has(field) {
		request = proto.Clone(request).(Request)
		request.ProtoReflect().Set(field, protoreflect.ValueOfString(rand.Text()))
	}
	return request
}

// measure refuses what cannot be encoded, since that would look like a broken connection, and be tried again.
func measure(request proto.Message) (int, error) {
	encoded, err := proto.Marshal(request)
	if err != nil {
		return 0, newError(codes.InvalidArgument, "INVALID_FIELD", "the request cannot be encoded: "+err.Error(), "")
	}
	return len(encoded), nil
}
