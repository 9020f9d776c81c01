# The image never fetches a newer Go, so its tag has the whole version of go.mod.
FROM golang:1.26.8-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /jobcoach ./cmd/jobcoach

FROM alpine:3.22
# Months and digests go by local time, which TZ sets.
RUN apk add --no-cache tzdata
COPY --from=build /jobcoach /usr/local/bin/jobcoach
COPY deploy/make-secrets deploy/copy-settings /usr/local/bin/
# Prometheus's image has the same user, so one private file holds the token of both.
USER 65534:65534
EXPOSE 8080
ENTRYPOINT ["jobcoach"]
CMD ["serve"]
