FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked && cp target/release/lagcast /usr/local/bin/

FROM debian:bookworm-slim
# For a Prometheus behind TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN install -d -o 65532 -g 65532 /data
COPY --from=build /usr/local/bin/lagcast /usr/local/bin/
USER 65532:65532
WORKDIR /data
VOLUME /data
# The server refuses this address without a key: pass LAGCAST_API_KEY.
ENV LAGCAST_LISTEN=0.0.0.0:8080 \
    LAGCAST_DATABASE=sqlite:///data/lagcast.db \
    LAGCAST_LOG_FORMAT=json
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=5s CMD ["lagcast", "health"]
ENTRYPOINT ["lagcast"]
CMD ["serve"]
