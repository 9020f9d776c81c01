package redis

import (
	"context"
	"crypto/tls"
	"net"
	"syscall"

	"github.com/redis/go-redis/v9"
)

// dialer lets the client see that the server has closed an idle connection. The client
// checks the socket before each use, but only if the connection exposes it, and TLS does not.
func dialer(options *redis.Options) func(context.Context, string, string) (net.Conn, error) {
	dial := redis.NewDialer(options)
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		secure, isTLS := conn.(*tls.Conn)
		if err != nil || !isTLS {
			return conn, err
		}
		if socket, ok := secure.NetConn().(syscall.Conn); ok {
			return checkableConn{secure, socket}, nil
		}
		return conn, nil
	}
}

// checkableConn is safe with protocol 2, where any unread byte makes the client
// drop the connection and never read from it.
type checkableConn struct {
	net.Conn
	socket syscall.Conn
}

func (c checkableConn) SyscallConn() (syscall.RawConn, error) { return c.socket.SyscallConn() }
