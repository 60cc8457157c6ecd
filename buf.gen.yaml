# `buf generate` writes Go to gen/go and Java to gen/java. Delete the language that you do not use.
# docs/gateway.md says what it needs.
version: v2
managed:
  # This gives Java a class for each message, in com.croupier.v1. The proto files have no such options, since those
  # would rename the classes of every program that is already built with plain protoc.
  enabled: true
plugins:
  - local: protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: gen/go
    opt: paths=source_relative

  - protoc_builtin: java
    out: gen/java
  - local: protoc-gen-grpc-java
    out: gen/java
