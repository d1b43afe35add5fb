ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /build

# The dependencies get a layer of their own, which a change to the source leaves cached.
COPY Cargo.toml Cargo.lock ./
RUN mkdir -p src benches/throughput \
    && echo 'fn main() {}' | tee src/main.rs src/build.rs > benches/throughput/main.rs \
    && cargo build --release --locked

COPY src src
# For `--version`.
ARG BUILD_COMMIT
RUN touch src/*.rs && cargo build --release --locked && strip target/release/octaforms-receiver

FROM ${RUNTIME_IMAGE}
# The base image may be weeks behind Debian's security updates.
RUN apt-get update -qq --error-on=any \
    && DEBIAN_FRONTEND=noninteractive apt-get dist-upgrade -qq -y \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
RUN install -d -o 65532 -g 65532 -m 700 /data && mkdir -p /config/clients
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /build/target/release/octaforms-receiver /usr/local/bin/

# From here the default paths are /config/receiver.toml, /config/clients and /data/leads.db.
WORKDIR /
USER 65532:65532
VOLUME /data
EXPOSE 8080

# Traefik routes to a container only once it is healthy. There is no start period, because during
# one Docker checks only every 5 s.
HEALTHCHECK --interval=1s --timeout=4s --retries=10 CMD ["octaforms-receiver", "health"]
ENTRYPOINT ["octaforms-receiver"]
CMD ["serve"]
