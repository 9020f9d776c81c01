package mail

import (
	"errors"
	"net"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
)

func TestOnlyARefusedRecipientIsGivenUp(t *testing.T) {
	cases := map[string]struct {
		refusal   smtp.SMTPError
		permanent bool
	}{
		"exim-unknown":    {smtp.SMTPError{Code: 550, EnhancedCode: smtp.NoEnhancedCode, Message: "Unrouteable address"}, true},
		"exim-foreign":    {smtp.SMTPError{Code: 550, EnhancedCode: smtp.NoEnhancedCode, Message: "relay not permitted"}, false},
		"exim-from":       {smtp.SMTPError{Code: 550, EnhancedCode: smtp.NoEnhancedCode, Message: "Sender verify failed"}, false},
		"postfix-from":    {smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 0}, Message: "<hpc@example.edu>: Sender address rejected: User unknown"}, false},
		"postfix-foreign": {smtp.SMTPError{Code: 554, EnhancedCode: smtp.EnhancedCode{5, 7, 1}, Message: "Access denied"}, false},
		"sender":          {smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "<sender@example.edu>: Recipient address rejected"}, true},
	}
	r := relay{refusals: map[string]*smtp.SMTPError{}}
	for user, c := range cases {
		r.refusals[user+"@example.edu"] = &c.refusal
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return r, nil }))
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	var settings config.Mail
	require.NoError(t, settings.URL.UnmarshalText([]byte("smtp://"+listener.Addr().String())))
	for user, c := range cases {
		refusal, isRefusal := errors.AsType[rejected](Route{settings}.Try(t.Context(), user+"@example.edu"))
		require.True(t, isRefusal, user)
		assert.Equal(t, c.permanent, refusal.permanent, user)
	}
}
