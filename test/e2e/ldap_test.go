package e2e

import (
	"cmp"
	"fmt"
	"net"
	netmail "net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/backend"
)

const slapdSettings = `include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
database ldif
directory data
suffix dc=example
rootdn cn=reader,dc=example
rootpw secret
access to attrs=description by * none
access to * by * read
`

// directory is a slapd of one test's own, and an admin whose mail goes to a folder.
type directory struct {
	*person
	slapd, address string
}

func newDirectory(t *testing.T) directory {
	onPath, _ := exec.LookPath("slapd")
	slapd, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/slapd"))
	need(t, err == nil, "slapd")
	require.NoError(t, build())
	home := t.TempDir()
	d := directory{&person{t: t, home: home, env: []string{"HOME=" + home}}, slapd, "127.0.0.1:" + closedPort(t)}

	entries := "dn: dc=example\nobjectClass: domain\ndc: example\n"
	for i, entry := range []string{
		"uid: alice\nmail: a.jones@example.org\ndescription: private@example.org",
		"uid: r(2)*\nmail: robot@example.org",
		"uid: nomail",
		"uid: twin\nmail: one@example.org",
		"uid: twin\nmail: other@example.org",
	} {
		entries += fmt.Sprintf("\ndn: cn=p%d,dc=example\nobjectClass: inetOrgPerson\ncn: p%[1]d\nsn: p\n%s\n", i, entry)
	}
	d.write("slapd.conf", slapdSettings)
	d.write("entries.ldif", entries)
	require.NoError(t, os.Mkdir(filepath.Join(home, "data"), 0o700))
	d.must(slapd, "-T", "add", "-f", "slapd.conf", "-l", "entries.ldif")

	// The cluster has no jobs, so a pass only delivers.
	for _, command := range []string{"squeue", "sacct", "sinfo", "scontrol"} {
		d.write(command, "#!/bin/sh\n")
	}
	d.env = append(d.env, "PATH="+home)
	return d
}

func (d directory) start() (stop func()) {
	server := d.command(d.slapd, "-d", "0", "-f", "slapd.conf", "-h", "ldap://"+d.address)
	require.NoError(d.t, server.Start())
	stop = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	d.t.Cleanup(stop)
	eventually(d.t, "slapd to listen", func() bool {
		conn, err := net.Dial("tcp", d.address)
		return err == nil && conn.Close() == nil
	})
	return stop
}

// queue puts a mail for each user in the outbox.
func (d directory) queue(users ...string) {
	db, err := backend.Open(d.t.Context(), filepath.Join(d.home, "jobcoach.db"))
	require.NoError(d.t, err)
	defer db.Close()
	var batch store.Batch
	for _, user := range users {
		id := fmt.Sprintf("%x", user)
		advice := job.Advice{Kind: job.CPUUnder, SuggestedCores: 1}
		batch.Outbox.Put(id, store.Message{ID: id, User: user, Alerts: []job.Alert{{Advice: advice, Job: job.Job{ID: "7", User: user, Cores: 8}}}})
	}
	require.NoError(d.t, db.Apply(d.t.Context(), batch))
}

// deliver makes a pass with more keys under mail.ldap and mail, and returns
// whom it wrote to.
func (d directory) deliver(ldap, mail string) (to []string, stderr string) {
	d.write("config.yaml", fmt.Sprintf("scheduler: slurm\nstore: jobcoach.db\nmail:\n  url: file:mail\n  ldap:\n    url: ldap://%s\n    base: dc=example\n    %s\n  %s\n",
		d.address, strings.ReplaceAll(ldap, "\n", "\n    "), mail))
	r := d.run(filepath.Join(bin, "jobcoach"), "monitor", "--once", "--mode", "notify", "--config", "config.yaml")
	require.Zero(d.t, r.status, r.stderr)
	files, err := filepath.Glob(filepath.Join(d.home, "mail", "*.eml"))
	require.NoError(d.t, err)
	for _, file := range files {
		message, err := netmail.ReadMessage(strings.NewReader(d.read("mail/" + filepath.Base(file))))
		require.NoError(d.t, err)
		to = append(to, strings.Trim(message.Header.Get("To"), "<>"))
		require.NoError(d.t, os.Remove(file))
	}
	return to, r.stderr
}

func TestLDAPComesBeforeTheDomain(t *testing.T) {
	d := newDirectory(t)
	d.start()
	d.queue("alice", "stranger", "nomail", "twin")
	to, stderr := d.deliver("", "domain: example.edu")
	assert.Empty(t, stderr)
	assert.ElementsMatch(t, []string{"a.jones@example.org", "stranger@example.edu", "nomail@example.edu", "twin@example.edu"}, to)

	d.queue("alice")
	to, _ = d.deliver("", "addresses: {alice: mapped@example.org}")
	assert.Equal(t, []string{"mapped@example.org"}, to)
}

func TestLDAPWithoutADomainGuessesNothing(t *testing.T) {
	d := newDirectory(t)
	d.start()
	d.queue("stranger")
	to, stderr := d.deliver("", "admins: [admin@example.edu]")
	assert.Empty(t, to)
	assert.Contains(t, stderr, `set aside: there is no address for the user "stranger"`)

	to, stderr = d.deliver("", "admins: [admin@example.edu]")
	assert.Empty(t, stderr)
	assert.Equal(t, []string{"admin@example.edu"}, to)
}

func TestLDAPTakesANameLiterally(t *testing.T) {
	d := newDirectory(t)
	d.start()
	d.queue("r(2)*", "ali*", "x)(uid=alice", `\61lice`)
	to, stderr := d.deliver("filter: (|(uid={user})(cn={user}))", "domain: example.edu")
	assert.Equal(t, []string{"robot@example.org"}, to)
	assert.Equal(t, 3, strings.Count(stderr, "there is no address"), stderr)
}

func TestLDAPWithAnAccount(t *testing.T) {
	const settings = "attribute: description\nbind_dn: cn=reader,dc=example\npassword_file: password"
	d := newDirectory(t)
	d.start()
	d.queue("alice")
	d.write("password", "stale\n")
	to, stderr := d.deliver(settings, "domain: example.edu")
	assert.Empty(t, to)
	assert.Contains(t, stderr, "Invalid Credentials")

	d.write("password", "secret\n")
	to, _ = d.deliver(settings, "domain: example.edu")
	assert.Equal(t, []string{"private@example.org"}, to)
}

func TestLDAPThatIsDownLosesNoMail(t *testing.T) {
	d := newDirectory(t)
	d.start()()
	d.queue("alice")
	to, stderr := d.deliver("", "domain: example.edu")
	assert.Empty(t, to)
	assert.Contains(t, stderr, "the outbox keeps 1 message: asking ldap://"+d.address)

	d.start()
	to, stderr = d.deliver("", "domain: example.edu")
	assert.Empty(t, stderr)
	assert.Equal(t, []string{"a.jones@example.org"}, to)
}
