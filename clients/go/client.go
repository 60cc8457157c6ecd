// Package croupier is a client of the Croupier card-game engine. Its messages are in package v1.
package croupier

//go:generate buf generate

import (
	"cmp"
	"context"
	"crypto/tls"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	pb "example.com/croupier/v1"
)

// Options may all be left out.
type Options struct {
	// Token is asked again for each attempt, so a token can be rotated under open watches.
	Token func() string
	// TLS is nil for plain text. An empty one trusts the system's authorities.
	TLS *tls.Config
	// Timeout is how long one attempt may take. It is 5 s by default.
	Timeout time.Duration
	// Patience is how long a call or a move is tried again for. It is 30 s by default. A watch never gives up.
	Patience time.Duration
}

// Client is the engine's API. Each change is made once, however often it has to be sent, and deleting a game that is
// already gone is no error. Any number of goroutines may share one.
type Client struct {
	pb.GameEngineClient
	connection *connection

	mutex  sync.Mutex
	stream *stream
	// The latest move of each game that has any under way.
	moves map[string]*move
}

// New does not wait for a connection.
func New(address string, options Options) (*Client, error) {
	options.Timeout, options.Patience = cmp.Or(options.Timeout, 5*time.Second), cmp.Or(options.Patience, 30*time.Second)
	if options.Token == nil {
		options.Token = func() string { return "" }
	}
	// WithInsecure and Dial work in every release of gRPC.
	security, reconnect := grpc.WithInsecure(), backoff.DefaultConfig
	if options.TLS != nil {
		security = grpc.WithTransportCredentials(credentials.NewTLS(options.TLS))
	}
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, time.Second
	channel, err := grpc.Dial(address, security,
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: options.Timeout}),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: options.Timeout}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)))
	if err != nil {
		return nil, err
	}
	connection := &connection{Options: options, channel: channel}
	return &Client{GameEngineClient: pb.NewGameEngineClient(connection), connection: connection, moves: map[string]*move{}}, nil
}

// Close fails whatever is under way with CLIENT_CLOSED.
func (c *Client) Close() error {
	c.connection.closed.Store(true)
	return c.connection.channel.Close()
}

type move struct {
	done    chan struct{}
	version int32
	err     error
}

// Move is like MakeMove, but far cheaper, and gives only the version that the move made. A game's moves are made in the
// order of the calls. If one is given up on, so are those that wait behind it. A move whose context ends goes on without
// its caller, since the next must not overtake it.
func (c *Client) Move(ctx context.Context, request *pb.MakeMoveRequest) (int32, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	request = withRequestID(proto.Clone(request).(*pb.MakeMoveRequest))
	game, this, since := request.GetGameId(), &move{done: make(chan struct{})}, time.Now()
	c.mutex.Lock()
	before := c.moves[game]
	c.moves[game] = this
	c.mutex.Unlock()

	go func() {
		if this.err = before.wait(); !isPassing(this.err) {
			this.err = c.connection.retry(context.Background(), since, func() (err error) {
				this.version, err = c.tryMove(request)
				return err
			})
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if close(this.done); c.moves[game] == this {
			delete(c.moves, game)
		}
	}()
	select {
	case <-this.done:
		return this.version, this.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (m *move) wait() error {
	if m == nil {
		return nil
	}
	<-m.done
	return m.err
}

func (c *Client) tryMove(request *pb.MakeMoveRequest) (int32, error) {
	// The game has no other move under way, which is why this one may lift any halt.
	command := &pb.MultiplexCommand{Kind: &pb.MultiplexCommand_MakeMove{MakeMove: request}, Resume: true}
	stream, sentAt := c.openStream(), time.Now()
	next, err := stream.start(command, 1)
	if err != nil {
		return 0, err
	}
	defer stream.cancel(command.Tag)
	ctx, cancel := context.WithTimeout(context.Background(), c.connection.Timeout)
	defer cancel()
	reply, err := next(ctx)
	if err == context.DeadlineExceeded {
		err = newError(codes.DeadlineExceeded, "NO_ANSWER", c.connection.channel.Target()+" has not answered", "")
		stream.failIfSilent(sentAt, err)
	}
	return reply.GetMoved().GetVersion(), err
}

func (c *Client) openStream() *stream {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.stream == nil || c.stream.ctx.Err() != nil {
		c.stream = openStream(c.GameEngineClient)
	}
	return c.stream
}
