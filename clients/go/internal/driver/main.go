// Driver does what the shared scenarios ask, through the library. clients/scenarios/rig.py describes the orders.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/croupier"
	pb "example.com/croupier/v1"
)

type order struct {
	ID       int
	Method   string
	Requests [][]byte
	Held     bool
	Settled  []string
}

var (
	ctx      = context.Background()
	released = make(chan struct{})
	printing sync.Mutex
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func parse[Request proto.Message](encoded []byte, request Request) Request {
	check(proto.Unmarshal(encoded, request))
	return request
}

func (o order) say(line map[string]any, err error) {
	if failure := (*croupier.Error)(nil); errors.As(err, &failure) {
		fields := map[string]any{"code": uint32(failure.Code), "reason": failure.Reason, "field": failure.Field, "passing": failure.Passing}
		line, err = map[string]any{"error": fields}, nil
	}
	check(err)
	line["id"] = o.ID
	printing.Lock()
	defer printing.Unlock()
	check(json.NewEncoder(os.Stdout).Encode(line))
}

func (o order) send(reply proto.Message, err error) {
	news, _ := reply.(croupier.GamesNews)
	o.say(map[string]any{"reply": append([]byte{}, must(proto.Marshal(reply))...), "fresh": news.Fresh}, err)
}

func follow[Message proto.Message](o order, watch iter.Seq2[Message, error]) {
	for message, err := range watch {
		if o.send(message, err); o.Held {
			<-released
		}
	}
}

func obey(client *croupier.Client, o order) {
	switch o.Method {
	case "Release":
		close(released)
		return
	case "Move":
		// Each call waits for its answer, so this loop is what gives them their order.
		var gaveUp error
		for _, request := range o.Requests {
			version, err := int32(0), gaveUp
			if gaveUp == nil {
				version, err = client.Move(ctx, parse(request, &pb.MakeMoveRequest{}))
			}
			if failure := (*croupier.Error)(nil); errors.As(err, &failure) && failure.Passing {
				gaveUp = err
			}
			o.say(map[string]any{"version": version}, err)
		}
	case "WatchGame":
		follow(o, client.WatchGame(ctx, parse(o.Requests[0], &pb.WatchGameRequest{})))
	case "Spectate":
		follow(o, client.Spectate(ctx, parse(o.Requests[0], &pb.WatchGameRequest{})))
	case "WatchTable":
		follow(o, client.WatchTable(ctx, parse(o.Requests[0], &pb.WatchTableRequest{})))
	case "WatchGames":
		follow(o, client.WatchGames(ctx, parse(o.Requests[0], &pb.WatchGamesRequest{})))
	case "WatchResults":
		var isSettled func(*pb.GameResult) bool
		if o.Settled != nil {
			isSettled = func(result *pb.GameResult) bool { return slices.Contains(o.Settled, result.GetGameId()) }
		}
		follow(o, client.WatchResults(ctx, parse(o.Requests[0], &pb.WatchResultsRequest{}).GetAfterCursor(), isSettled))
	default:
		method := reflect.ValueOf(client).MethodByName(o.Method)
		request := parse(o.Requests[0], reflect.New(method.Type().In(1).Elem()).Interface().(proto.Message))
		outcome := method.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(request)})
		err, _ := outcome[1].Interface().(error)
		o.send(outcome[0].Interface().(proto.Message), err)
	}
	o.say(map[string]any{"end": true}, nil)
}

func main() {
	var settings struct {
		Address, Program, TokenFile, CA string
		PatienceMs                      int
	}
	check(json.Unmarshal([]byte(os.Args[1]), &settings))
	options := croupier.Options{Timeout: time.Second, Patience: time.Duration(settings.PatienceMs) * time.Millisecond}
	if settings.TokenFile != "" {
		options.Token = func() string { return string(must(os.ReadFile(settings.TokenFile))) }
	}
	if settings.CA != "" {
		options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		options.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(settings.CA)))
	}
	if settings.Program != "" {
		address, stop, err := croupier.StartEngine(settings.Program)
		check(err)
		defer stop()
		settings.Address = address
	}
	client := must(croupier.New(settings.Address, options))
	var running sync.WaitGroup
	for orders := json.NewDecoder(os.Stdin); orders.More(); {
		var next order
		check(orders.Decode(&next))
		running.Add(1)
		go func() {
			defer running.Done()
			obey(client, next)
		}()
	}
	check(client.Close())
	running.Wait()
}
