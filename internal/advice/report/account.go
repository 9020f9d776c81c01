package report

import (
	"fmt"
	"io"
)

// Account is a leader's report, on the jobs of an account and of those below it.
type Account struct {
	Account string `json:"account"`
	Heading
	Users    []Usage `json:"users"`
	Accounts []Usage `json:"accounts"`
	Queues   []Usage `json:"queues"`
	GPUUsers []Usage `json:"gpu_users,omitempty"`
	// SubAccountsUnknown says that the scheduler could not tell which accounts are below it.
	SubAccountsUnknown bool `json:"sub_accounts_unknown,omitempty"`
	// ClustersLeftOut says that some cluster has an account of that name, which the reader is not known to lead.
	ClustersLeftOut bool `json:"clusters_left_out,omitempty"`
}

// Account returns the report of a builder that was given only that account's jobs.
func (b *ClusterBuilder) Account(name string) Account {
	c := b.Cluster()
	return Account{Account: name, Heading: c.Heading, Users: c.Users, Accounts: c.Accounts, Queues: c.Queues, GPUUsers: c.GPUUsers}
}

// Page has the head of each list, and CSV the whole.
func (a Account) Page() Page {
	p := Page{Title: fmt.Sprintf("The account %s%s %s", shown(a.Account), a.where(), a.period()), Sections: []Section{a.overview("Its")}}
	if a.SubAccountsUnknown {
		p.Sections[0].Notes = []string{"Any accounts below it are left out: the scheduler did not list them."}
	}
	if a.ClustersLeftOut {
		p.Sections[0].Notes = append(p.Sections[0].Notes,
			"Another cluster has an account of this name, which is left out. If it is yours too, ask an admin to name you as its leader in jobcoach's settings.")
	}
	p.add(a.allocationSection())
	if a.Usage.Jobs == 0 {
		return p
	}
	p.add(a.chargeSection("user", a.Users), usageSection("user", a.Users), gpuSection("user", a.GPUUsers))
	if len(a.Accounts) > 1 {
		p.add(a.chargeSection("account", a.Accounts), usageSection("account", a.Accounts))
	}
	for _, list := range a.clusterLists() {
		p.add(usageSection(list.by, list.rows))
	}
	p.add(a.trendSection())
	return p
}

// CSV has a row for each month, and for each user, account and queue of the period.
func (a Account) CSV(w io.Writer) error {
	lists := append(a.trendLists(), a.clusterLists()...)
	return writeCSV(w, append(lists, usageList{"user", a.Users}, usageList{"account", a.Accounts}, usageList{"queue", a.Queues}))
}
