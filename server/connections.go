package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"jobcoach/internal/config"
)

// maxConnectionsEach is for one user, and for one address until someone signs in on them.
const maxConnectionsEach = 256

// connections closes a client's oldest when they open too many. To refuse the newest would let
// one user of a login node shut out all the others.
type connections struct {
	mu sync.Mutex
	// byClient has the one that was used last at the end. A proxy's and the agents' are not listed.
	byClient map[string][]net.Conn
	clientOf map[net.Conn]string
}

type connectionKey struct{}

func (s *Server) onConnect(ctx context.Context, conn net.Conn) context.Context {
	if address := addressOf(conn.RemoteAddr().String()); !s.isProxy(address) {
		s.connections.add(conn, "address "+address.String())
	}
	return context.WithValue(ctx, connectionKey{}, conn)
}

func (s *Server) onConnState(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed || state == http.StateHijacked {
		s.connections.move(conn, "")
	}
}

// chargeConnection counts a request's against a user, or for "" against nobody.
func (s *Server) chargeConnection(request *http.Request, user string) {
	if conn, ok := request.Context().Value(connectionKey{}).(net.Conn); ok {
		s.connections.move(conn, user)
	}
}

func (all *connections) add(conn net.Conn, client string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.list(conn, client)
}

// move leaves a connection alone that is not listed.
func (all *connections) move(conn net.Conn, client string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if _, isListed := all.clientOf[conn]; !isListed {
		return
	}
	all.unlist(conn)
	if client != "" {
		all.list(conn, client)
	}
}

func (all *connections) list(conn net.Conn, client string) {
	if all.clientOf == nil {
		all.byClient, all.clientOf = map[string][]net.Conn{}, map[net.Conn]string{}
	}
	all.clientOf[conn] = client
	all.byClient[client] = append(all.byClient[client], conn)
	if len(all.byClient[client]) <= maxConnectionsEach {
		return
	}
	oldest := all.byClient[client][0]
	all.unlist(oldest)
	// TLS would first write a goodbye, which can block.
	if secure, ok := oldest.(*tls.Conn); ok {
		oldest = secure.NetConn()
	}
	_ = oldest.Close()
}

func (all *connections) unlist(conn net.Conn) {
	client := all.clientOf[conn]
	delete(all.clientOf, conn)
	all.byClient[client] = slices.DeleteFunc(all.byClient[client], func(other net.Conn) bool { return other == conn })
	if len(all.byClient[client]) == 0 {
		delete(all.byClient, client)
	}
}

// addressOf takes an address with or without a port. It is invalid for anything else.
func addressOf(written string) netip.Addr {
	address, err := netip.ParseAddr(written)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(written)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

func (s *Server) isProxy(address netip.Addr) bool {
	return slices.ContainsFunc(s.Config.ProxyAddresses, func(n config.Network) bool { return n.Contains(address) })
}

// clientAddress follows X-Forwarded-For only through the site's proxies. Whatever comes before their entries could be forged.
func (s *Server) clientAddress(request *http.Request) string {
	address := addressOf(request.RemoteAddr)
	if !s.isProxy(address) {
		return address.String()
	}
	for _, entry := range slices.Backward(strings.Split(strings.Join(request.Header.Values("X-Forwarded-For"), ","), ",")) {
		if forwarded := addressOf(strings.TrimSpace(entry)); forwarded.IsValid() && s.isProxy(address) {
			address = forwarded
		} else {
			break
		}
	}
	return address.String()
}
