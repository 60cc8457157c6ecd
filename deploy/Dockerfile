# From the project's root: docker build --file deploy/Dockerfile --tag croupier .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock build.rs ./
COPY benches benches
COPY examples/own-game examples/own-game
COPY proto proto
COPY src src
RUN cargo build --locked --release

# The image holds the program, the libraries that it links, the authorities for a database's TLS, and two empty folders.
WORKDIR /image
RUN install --strip /src/target/release/croupier croupier \
    && cp --parents --target-directory=. /etc/ssl/certs/ca-certificates.crt $(ldd croupier | grep -o '/[^ ]*') \
    && install --directory --mode=1777 data tmp

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV CROUPIER_LISTEN=0.0.0.0:50051
EXPOSE 50051
ENTRYPOINT ["/croupier"]
