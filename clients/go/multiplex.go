package croupier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc/codes"

	pb "example.com/croupier/v1"
)

const (
	// The engine ends the whole stream for a larger request.
	largestRequest = 256 << 10
	// What a command's tag and length can add to it.
	commandOverhead = 16
	// How many versions a watch may leave unread. The stream is always read, so past that the watch is cancelled.
	mostUnread = 256
)

var errBehind = errors.New("the watch was read too slowly")

// stream carries single attempts at moves and watches. When it breaks, each of them fails.
type stream struct {
	ctx    context.Context
	fail   context.CancelCauseFunc
	wakeUp chan struct{}

	mutex   sync.Mutex
	heardAt time.Time
	// No tag is used twice, so a late reply is never taken for another's.
	lastTag int64
	unread  map[int64]chan *pb.MultiplexReply
	// The last of these is the one being filled.
	unsent      []*pb.MultiplexRequest
	unsentBytes int
}

func openStream(engine pb.GameEngineClient) *stream {
	s := &stream{wakeUp: make(chan struct{}, 1), unread: map[int64]chan *pb.MultiplexReply{}}
	s.ctx, s.fail = context.WithCancelCause(context.Background())
	go func() {
		call, err := engine.Multiplex(s.ctx)
		if err == nil {
			go s.write(call)
			err = s.read(call)
		}
		if err == io.EOF {
			err = newError(codes.Unavailable, "NO_ANSWER", "the stream has ended", "")
		}
		s.fail(err)
	}()
	return s
}

// start sends a command, and returns what gives its next reply, or io.EOF after the last. The caller must cancel its tag.
func (s *stream) start(command *pb.MultiplexCommand, room int) (func(context.Context) (*pb.MultiplexReply, error), error) {
	size, err := measure(command)
	if err != nil {
		return nil, err
	}
	if size+commandOverhead > largestRequest {
		return nil, newError(codes.OutOfRange, "REQUEST_TOO_LARGE", fmt.Sprintf("the request is over %d bytes", largestRequest), "")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lastTag++
	unread := make(chan *pb.MultiplexReply, room)
	command.Tag, s.unread[s.lastTag] = s.lastTag, unread
	s.send(command, size)
	return func(ctx context.Context) (*pb.MultiplexReply, error) {
		select {
		case reply := <-unread:
			return interpret(reply)
		case <-s.ctx.Done():
			return nil, context.Cause(s.ctx)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}, nil
}

func interpret(reply *pb.MultiplexReply) (*pb.MultiplexReply, error) {
	switch failure := reply.GetError(); {
	case reply == nil:
		return nil, errBehind
	case failure != nil:
		return nil, newError(codes.Code(failure.GetCode()), failure.GetReason(), failure.GetMessage(), failure.GetField())
	case reply.GetEnded() != nil:
		return nil, io.EOF
	}
	return reply, nil
}

func (s *stream) cancel(tag int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cancelLocked(tag)
}

func (s *stream) cancelLocked(tag int64) {
	if unread := s.unread[tag]; unread != nil {
		close(unread)
		delete(s.unread, tag)
		s.send(&pb.MultiplexCommand{Tag: tag, Kind: &pb.MultiplexCommand_Cancel_{Cancel: &pb.MultiplexCommand_Cancel{}}}, 2)
	}
}

// failIfSilent breaks the stream if nothing has come on it since then.
func (s *stream) failIfSilent(since time.Time, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.heardAt.Before(since) {
		s.fail(err)
	}
}

// send needs the mutex.
func (s *stream) send(command *pb.MultiplexCommand, size int) {
	size += commandOverhead
	if len(s.unsent) == 0 || s.unsentBytes+size > largestRequest {
		s.unsent, s.unsentBytes = append(s.unsent, &pb.MultiplexRequest{}), 0
	}
	last := s.unsent[len(s.unsent)-1]
	last.Commands, s.unsentBytes = append(last.Commands, command), s.unsentBytes+size
	select {
	case s.wakeUp <- struct{}{}:
	default:
	}
}

func (s *stream) write(call pb.GameEngine_MultiplexClient) {
	for {
		select {
		case <-s.wakeUp:
		case <-s.ctx.Done():
			return
		}
		s.mutex.Lock()
		requests := s.unsent
		s.unsent = nil
		s.mutex.Unlock()
		for _, request := range requests {
			if err := call.Send(request); err != nil {
				s.fail(err)
			}
		}
	}
}

func (s *stream) read(call pb.GameEngine_MultiplexClient) error {
	for {
		response, err := call.Recv()
		if err != nil {
			return err
		}
		s.mutex.Lock()
		s.heardAt = time.Now()
		for _, reply := range response.GetReplies() {
			select {
			case s.unread[reply.GetTag()] <- reply:
				if reply.GetMoved() != nil || reply.GetEnded() != nil || reply.GetError() != nil {
					delete(s.unread, reply.GetTag())
				}
			default:
				s.cancelLocked(reply.GetTag())
			}
		}
		s.mutex.Unlock()
	}
}
