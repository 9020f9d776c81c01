package docsearch

import (
	"strings"
	"sync"
	"unicode"
)

func tokenize(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

// stopWords say nothing of a question's topic.
var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a about actually advance after again all allowed already also always am an and another any anybody anyone anything
		are aren around as at available based basic basically be because been before being best better between bit both but by
		can cannot cant come correct correctly could couldn currently d dear did didn differ difference different do documentation
		docs does doesn doesnt doing don done dont dumb each easiest easy either else even ever every exactly example explain
		few find for from get gets getting give go goes going good got guide had happen happens has have having he hello help here
		hey hi his how however i id idea if im in instead into is isn it its ive just kind kindly know let like ll look
		looking lot m make many may maybe me mean meaning means might mine more most much must my myself need needed needs new next
		no normally not now of ok okay on once one only or other our out over own please pls plz possible proper properly put question
		quick quickly re really recommended right s said same say says see she should show simple so some somebody someone
		something sorry still stupid such supposed sure t take tell than thank thanks that the their them then there these they
		thing things think this those three through thx to too try trying two u understand up us use used using ve versus very via vs want wanted
		was way we well were what whats when where whether which while who why will with within without won wonder wondering
		work works would yes yet you your`) {
		set[word] = true
	}
	return set
})

// genericWords words could be in any question here, so a page need not hold them.
const genericWords = " job jobs cluster hpc system supercomputer run running ran slurm script scripts batch command option set specify request ask check write create "

// synonyms maps a word to all that users write for the same thing.
var synonyms = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for _, group := range []string{
		"env envs environment environments venv virtualenv", "memory mem ram", "core cores cpu cpus processor processors", "gpu gpus cuda",
		"cancel kill abort scancel qdel terminate", "submit submitting submission launch sbatch qsub",
		"walltime wallclock runtime time", "partition partitions queue queues", "mail mails email emails",
		"pending waiting wait queued", "notification notifications notified notify", "folder folders directory directories dir",
		"max maximum limit limits", "delete deleted remove removed purge purged", "transfer copy upload download",
		"login logon connect ssh", "request ask reserve", "efficiency efficient utilisation utilization",
		"output stdout", "licence license", "laptop desktop pc", "choose pick select", "backup backups backed", "reset forgot forgotten", "cite acknowledge acknowledgement",
	} {
		members := strings.Fields(group)
		for _, word := range members {
			table[word] = members
		}
	}
	return table
})
