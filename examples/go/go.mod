module example.com/hokm

go 1.24

require (
	example.com/croupier v0.0.0
	google.golang.org/protobuf v1.36.8
)

replace example.com/croupier => ../../clients/go
