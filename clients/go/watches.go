package croupier

import (
	"context"
	"io"
	"iter"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/croupier/v1"
)

// WatchGame gives each version for one viewer, once and in order, until the game ends or they leave. A message with no
// events does not follow from the one before: it is the first, or the store has been restored. An error is the last thing given.
func (c *Client) WatchGame(ctx context.Context, request *pb.WatchGameRequest) iter.Seq2[*pb.WatchGameResponse, error] {
	return versions(ctx, request, (*pb.WatchGameResponse).GetState, func(ctx context.Context, at position) (reader[*pb.WatchGameResponse], error) {
		command := &pb.MultiplexCommand{Kind: &pb.MultiplexCommand_WatchGame{WatchGame: at.ofGame(request)}}
		return multiplexed(ctx, c.openStream(), command, (*pb.MultiplexReply).GetGame)
	})
}

// WatchTable is like WatchGame, with everybody's view of each version.
func (c *Client) WatchTable(ctx context.Context, request *pb.WatchTableRequest) iter.Seq2[*pb.WatchTableResponse, error] {
	stateOf := func(table *pb.WatchTableResponse) *pb.GameState { return table.GetViews()[0].GetState() }
	return versions(ctx, request, stateOf, func(ctx context.Context, at position) (reader[*pb.WatchTableResponse], error) {
		command := &pb.MultiplexCommand{Kind: &pb.MultiplexCommand_WatchTable{WatchTable: at.ofTable(request)}}
		return multiplexed(ctx, c.openStream(), command, (*pb.MultiplexReply).GetTable)
	})
}

// Spectate is like WatchGame, on a stream of its own, as a public token needs.
func (c *Client) Spectate(ctx context.Context, request *pb.WatchGameRequest) iter.Seq2[*pb.WatchGameResponse, error] {
	return versions(ctx, request, (*pb.WatchGameResponse).GetState, func(ctx context.Context, at position) (reader[*pb.WatchGameResponse], error) {
		stream, err := c.GameEngineClient.WatchGame(ctx, at.ofGame(request))
		return func() (*pb.WatchGameResponse, error) { return stream.Recv() }, err
	})
}

// GamesNews is a message of WatchGames.
type GamesNews struct {
	*pb.WatchGamesResponse
	// Fresh says to forget the earlier news, because every unfinished game is being sent again.
	Fresh bool
}

// WatchGames gives summaries of games, for ever.
func (c *Client) WatchGames(ctx context.Context, request *pb.WatchGamesRequest) iter.Seq2[GamesNews, error] {
	return resuming(ctx, request, func(error) bool { return false }, func(ctx context.Context) (reader[GamesNews], error) {
		stream, err := c.GameEngineClient.WatchGames(ctx, request)
		read := 0
		return func() (GamesNews, error) {
			news, err := stream.Recv()
			read++
			return GamesNews{news, read == 1}, err
		}, err
	})
}

// WatchResults gives each game's result, once and in order, for ever. Store each cursor with what you do about its result.
//
// isSettled, which may be nil, says whether you have dealt with a game already; its result is then skipped. With it, a cursor
// that has expired, as after a restore, only logs a warning, and reading starts again from the oldest result.
func (c *Client) WatchResults(ctx context.Context, afterCursor string, isSettled func(*pb.GameResult) bool) iter.Seq2[*pb.WatchResultsResponse, error] {
	recoverFrom := func(err error) bool {
		if isSettled == nil || Reason(err) != "CURSOR_EXPIRED" {
			return false
		}
		slog.WarnContext(ctx, "reading results again from the oldest, and some may be missing", "cause", err)
		afterCursor = ""
		return true
	}
	first := &pb.WatchResultsRequest{AfterCursor: afterCursor}
	return resuming(ctx, first, recoverFrom, func(ctx context.Context) (reader[*pb.WatchResultsResponse], error) {
		stream, err := c.GameEngineClient.WatchResults(ctx, &pb.WatchResultsRequest{AfterCursor: afterCursor})
		return func() (*pb.WatchResultsResponse, error) {
			for {
				message, err := stream.Recv()
				if err != nil {
					return nil, err
				}
				if afterCursor = message.GetCursor(); isSettled == nil || !isSettled(message.GetResult()) {
					return message, nil
				}
			}
		}, err
	})
}

// reader gives a watch's next message, or io.EOF after the last. The watch lasts as long as the context that opened it.
type reader[Message any] func() (Message, error)

func multiplexed[Message any](ctx context.Context, s *stream, command *pb.MultiplexCommand, unwrap func(*pb.MultiplexReply) *Message) (reader[*Message], error) {
	next, err := s.start(command, mostUnread)
	context.AfterFunc(ctx, func() { s.cancel(command.Tag) })
	return func() (*Message, error) {
		for {
			// A later engine may send a kind of reply that this does not know.
			if reply, err := next(ctx); err != nil || unwrap(reply) != nil {
				return unwrap(reply), err
			}
		}
	}, err
}

// resuming opens a watch again whenever it falls behind, fails in passing, or fails in a way that recoverFrom has seen to.
func resuming[Message any](ctx context.Context, request proto.Message, recoverFrom func(error) bool, open func(context.Context) (reader[Message], error)) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		attempt := func() error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			next, err := open(ctx)
			for err == nil {
				var message Message
				if message, err = next(); err == nil && !yield(message, nil) {
					return io.EOF
				}
			}
			return err
		}
		_, err := measure(request)
		for failures := 0; err == nil; failures++ {
			began := time.Now()
			if err = attempt(); err == errBehind || time.Since(began) > time.Second {
				failures = 0
			}
			if err == errBehind {
				err = ctx.Err()
			} else if isPassing(err) || recoverFrom(err) {
				err = backOff(ctx, failures)
			}
		}
		if err != io.EOF {
			yield(*new(Message), err)
		}
	}
}

// position is where a watch goes on from. Until it has moved, that is where the request says.
type position struct {
	moved   bool
	version *int32
	time    *timestamppb.Timestamp
}

func (p position) ofGame(request *pb.WatchGameRequest) *pb.WatchGameRequest {
	if request = proto.Clone(request).(*pb.WatchGameRequest); p.moved {
		request.AfterVersion, request.AfterUpdateTime = p.version, p.time
	}
	return request
}

func (p position) ofTable(request *pb.WatchTableRequest) *pb.WatchTableRequest {
	if request = proto.Clone(request).(*pb.WatchTableRequest); p.moved {
		request.AfterVersion, request.AfterUpdateTime = p.version, p.time
	}
	return request
}

func versions[Message any](ctx context.Context, request proto.Message, stateOf func(Message) *pb.GameState, open func(context.Context, position) (reader[Message], error)) iter.Seq2[Message, error] {
	var at position
	recoverFrom := func(err error) bool {
		isRestored := Reason(err) == "VERSION_AHEAD" || Reason(err) == "HISTORY_CHANGED"
		if isRestored {
			at = position{moved: true}
		}
		return isRestored
	}
	return resuming(ctx, request, recoverFrom, func(ctx context.Context) (reader[Message], error) {
		next, err := open(ctx, at)
		return func() (Message, error) {
			message, err := next()
			if err == nil {
				state := stateOf(message)
				at = position{true, proto.Int32(state.GetVersion()), state.GetUpdateTime()}
			}
			return message, err
		}, err
	})
}
