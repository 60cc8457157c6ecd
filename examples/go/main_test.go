package main

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "example.com/croupier/client/gen/croupier/v1"
)

var faults = []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Internal, codes.Unknown}

// flaky has each method fail once with each of the faults, after the engine has done the work.
type flaky map[string]int

func (f flaky) fail(method string) error {
	if f[method] == len(faults) {
		return nil
	}
	f[method]++
	return status.Error(faults[f[method]-1], "lost")
}

func (f flaky) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if err := invoke(ctx, method, request, reply, conn, options...); err != nil {
		return err
	}
	return f.fail(method)
}

func (f flaky) open(ctx context.Context, kind *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := open(ctx, kind, conn, method, options...)
	return &breaking{ClientStream: stream, fault: f.fail(method)}, err
}

// breaking loses the tenth message of a stream, if it has a fault to report.
type breaking struct {
	grpc.ClientStream
	fault error
	read  int
}

func (b *breaking) RecvMsg(message any) error {
	err := b.ClientStream.RecvMsg(message)
	if b.read++; b.read == 10 && b.fault != nil {
		return b.fault
	}
	return err
}

// It needs a running engine.
func TestTheMatchIsPlayedToItsEndOverABadConnection(t *testing.T) {
	pauses = make([]time.Duration, len(pauses))
	connection, out := flaky{}, &strings.Builder{}
	err := run(t.Context(), out, grpc.WithUnaryInterceptor(connection.call), grpc.WithStreamInterceptor(connection.open))
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []string{"StartGame", "WatchGame", "SuggestMove", "MakeMove"} {
		if failed := connection["/croupier.v1.GameEngine/"+method]; failed != len(faults) {
			t.Errorf("%s failed %d times", method, failed)
		}
	}
	for _, expected := range []string{"first reply again: true", "refused with TURN_PASSED", "Hand 1:", "Winners: "} {
		if strings.Count(out.String(), expected) != 1 {
			t.Errorf("%q is not there once in:\n%s", expected, out)
		}
	}
}

// quiet ends so many watches with nothing sent, and the next as if the game were over.
type quiet struct {
	pb.GameEngineClient
	breaks int
}

func (q *quiet) WatchGame(context.Context, *pb.WatchGameRequest, ...grpc.CallOption) (pb.GameEngine_WatchGameClient, error) {
	if q.breaks--; q.breaks < 0 {
		return nil, io.EOF
	}
	return nil, status.Error(codes.Unavailable, "the connection is old")
}

func TestAWatchGivesUpOnlyIfItsStreamsDoNotLast(t *testing.T) {
	pauses = make([]time.Duration, len(pauses))
	defer func(before time.Duration) { steady = before }(steady)
	for enough, want := range map[time.Duration]codes.Code{0: codes.OK, time.Hour: codes.Unavailable} {
		steady = enough
		if got := status.Code(watch(t.Context(), &quiet{breaks: 20}, "game", "", nil)); got != want {
			t.Errorf("with %v enough, it ended %v", enough, got)
		}
	}
}

func TestTheEnginesOwnFaultIsNotTriedAgain(t *testing.T) {
	fault, err := status.New(codes.Internal, "a fault").WithDetails(&errdetails.ErrorInfo{Reason: "INTERNAL"})
	if err != nil || isPassing(fault.Err()) {
		t.Errorf("it would be tried again, or could not be made: %v", err)
	}
}

// muted passes nothing on once it has been told to fall silent, and stays open.
type muted struct {
	net.Conn
	silent *atomic.Bool
}

func (m muted) Read(buffer []byte) (int, error) {
	for {
		if count, err := m.Conn.Read(buffer); err != nil || !m.silent.Load() {
			return count, err
		}
	}
}

// It needs a running engine.
func TestAWatchOnASilentConnectionIsResumed(t *testing.T) {
	pings.Time, pings.Timeout = 10*time.Second, time.Second // gRPC pings no more often than that.
	var first, never atomic.Bool
	var dials atomic.Int32
	dial := func(_ context.Context, address string) (net.Conn, error) {
		conn, err := net.Dial("tcp", address)
		if dials.Add(1) > 1 {
			return muted{conn, &never}, err
		}
		return muted{conn, &first}, err
	}
	open := func(ctx context.Context, kind *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
		first.Store(true)
		return open(ctx, kind, conn, method, options...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := run(ctx, io.Discard, grpc.WithContextDialer(dial), grpc.WithStreamInterceptor(open)); err != nil {
		t.Fatal(err)
	}
}
