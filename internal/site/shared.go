package site

import (
	"cmp"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Amounts limit what some running jobs hold together. A job that exceeds one alone is accepted, and never starts.
type Amounts struct {
	Cores int       `yaml:"cores"`
	Mem   job.Bytes `yaml:"mem"`
	GPUs  int       `yaml:"gpus"`
	Nodes int       `yaml:"nodes"`
}

// IsZero keeps unset amounts out of a site file.
func (a Amounts) IsZero() bool { return a == Amounts{} }

// Or fills in the amounts that are not set.
func (a Amounts) Or(b Amounts) Amounts {
	return Amounts{cmp.Or(a.Cores, b.Cores), cmp.Or(a.Mem, b.Mem), cmp.Or(a.GPUs, b.GPUs), cmp.Or(a.Nodes, b.Nodes)}
}

// Without drops the amounts that are set in b.
func (a Amounts) Without(b Amounts) Amounts {
	return Amounts{unless(a.Cores, b.Cores), unless(a.Mem, b.Mem), unless(a.GPUs, b.GPUs), unless(a.Nodes, b.Nodes)}
}

func unless[T ~int | ~int64](value, other T) T {
	if other > 0 {
		return 0
	}
	return value
}

// Resource is what one of the Amounts counts.
type Resource string

// The resources. Jobs is limited too, but no job exceeds that alone.
const (
	Cores  Resource = "cores"
	Memory Resource = "memory"
	GPUs   Resource = "gpus"
	Nodes  Resource = "nodes"
	Jobs   Resource = "jobs"
)

// Resources lists those of Amounts.
var Resources = []Resource{Cores, Memory, GPUs, Nodes}

// Of returns one amount, with memory in bytes.
func (a Amounts) Of(r Resource) int64 {
	return map[Resource]int64{Cores: int64(a.Cores), Memory: int64(a.Mem), GPUs: int64(a.GPUs), Nodes: int64(a.Nodes)}[r]
}

// Words writes an amount, as in "20 cores".
func (r Resource) Words(amount int64) string {
	if r == Memory && amount == 0 {
		return "no memory"
	} else if r == Memory {
		return job.Bytes(amount).String() + " of memory"
	}
	return text.Count(int(amount), map[Resource]string{Cores: "core", GPUs: "GPU", Nodes: "node", Jobs: "job"}[r])
}

// User is one whose jobs meet a limit even if they name no account or QOS.
type User struct {
	// Account is the default.
	Account  string                 `yaml:"account"`
	Accounts map[string]Association `yaml:"accounts"`
}

// Association is a user's own part of an account.
type Association struct {
	DefaultQOS       string  `yaml:"default_qos"`
	RunningCoreHours float64 `yaml:"running_core_hours"`
	Together         Amounts `yaml:"together"`
}

// OnlyFor drops the other users, who may be thousands.
func (l Limits) OnlyFor(name string) Limits {
	own, isListed := l.Users[name]
	l.Users = nil
	if isListed {
		l.Users = map[string]User{name: own}
	}
	return l
}

// Shared is a limit on some running jobs together.
type Shared struct {
	// Holder completes "the running jobs of".
	Holder string
	Amounts
}

// SharedLimits returns those that a job meets. As in Slurm, a QOS's limit on all its jobs
// takes the place of the accounts' limits on the same resource.
func (l Limits) SharedLimits(user, account, queue, qos string) []Shared {
	order := l.QOSOrder(queue, qos)
	var all []Shared
	var perUser, perAccount, together Amounts
	for _, name := range order {
		q := l.QOS[name]
		all = append(all, Shared{"one user under QOS " + name, q.PerUser.Without(perUser)},
			Shared{"one account under QOS " + name, q.PerAccount.Without(perAccount)}, Shared{"QOS " + name, q.Together.Without(together)})
		perUser, perAccount, together = perUser.Or(q.PerUser), perAccount.Or(q.PerAccount), together.Or(q.Together)
	}
	all = append(all, Shared{Cap{User: user, Account: account}.Holder(), l.Users[user].Accounts[account].Together.Without(together)})
	// The count stops a cycle of parents.
	for range len(l.Accounts) {
		a, known := l.Accounts[account]
		if !known {
			break
		}
		all = append(all, Shared{Cap{Account: account}.Holder(), a.Together.Without(together)})
		account = a.Parent
	}
	return all
}

// QOSOrder names the QOSs whose limits a job meets, the stronger first.
func (l Limits) QOSOrder(queue, qos string) []string {
	if l.QOS[qos].OverridesQueue {
		return []string{qos, l.Queues[queue].QOS}
	}
	return []string{l.Queues[queue].QOS, qos}
}

// UserCap is AccountCap with a user's own cap in the account.
func (l Limits) UserCap(user, account string) (Cap, bool) {
	lowest, found := l.AccountCap(account)
	if own := coreHours(l.Users[user].Accounts[account].RunningCoreHours); own > 0 && (!found || own < lowest.Limit) {
		return Cap{Account: account, User: user, Limit: own}, true
	}
	return lowest, found
}
