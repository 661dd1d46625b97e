# docker build -t crows .
# docker run -p 127.0.0.1:2769:2769 -v crows:/data crows

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X crows.example/crows/internal/door/cli.release=$VERSION" -o /out/crows ./cmd/crows \
 && mkdir /out/data

# It has root certificates and no shell, so tool servers must be reached by URL.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/crows /usr/local/bin/crows
COPY --from=build --chown=nonroot:nonroot /out/data /data
ENV CROWS_HOME=/data/home CROWS_ADDR=0.0.0.0:2769
VOLUME /data
EXPOSE 2769
ENTRYPOINT ["/usr/local/bin/crows"]
CMD ["serve"]
