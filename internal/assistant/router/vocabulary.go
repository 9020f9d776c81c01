package router

import (
	"slices"
	"strings"
	"sync"
)

const (
	// ordinaryWords are no sign of a name, unless they stand where one would.
	ordinaryWords = neverNames + jobNouns + nameLeads + ` all any anything are as ask at bad batch be been before best big bigger biggest but by can cluster
		code could current data day days do doing done each earlier efficient else ever every everything few first from gave get give go going good got had
		have he hello help her here hi his how if interactive its just keep large last later latest let like little long look made make many me mine more most much
		need new no node nodes not nothing now old only or other others our out own parallel past pbs please poor pretty previous prior qsub queue really recent
		same sbatch second see serial she short should show simple single slow slurm small so some something srun still stupid submitted successful such tell
		test thanks their them then there these they thing things third those time today torque two three four five up us use very want way we well were what whats when where
		which who whole will wont would wrap you your huge damn main normal regular usual entire final initial overnight bash user users `

	// everydayWords, with those and the cues, are all that a question about one's own jobs usually has.
	everydayWords = ` about actually advice after again ago already also always am amount anyway anywhere around asked asking average away back badly basically because
		being better bit both break breakdown broken busy cant case cause change changed changes close come complete completed couldnt currently cut did didnt
		different does doesnt dont down drop during early either end ended enough even exactly far fast faster feel fewer figure find fine finish finished fit full
		gb gib gigs getting gets gives goes gone guys half happen happened happening happens hardly hasnt havent held hey high higher hmm hour hours hows idea id ids ill im
		instead into isnt ive jobcoach kind know launch launched left less lets limit list longer looks lot low lower mb mean min minute minutes might must number numbers off often oh ok okay
		once over overall per pls plz point possible properly put quick quickly quite ran rather reason reduce request requested requesting requests reserve reserved resource resources rest
		right roughly said say seconds seem seemed seems set since slower smaller sorry sort start started starting stuff submit supposed sure takes taking than thank thats think thread threads
		through told too total totally try trying typical typically ugh under until usually value versus wanna wasnt wait week weeks weird went werent wheres while why wise without wonder
		wondering simulations simulation properly kindly dear assistant whether check morning supervisor worse worth wrong wtf yeah yes yet yours `
)

var (
	ordinary = setOf(ordinaryWords)
	everyday = setOf(everydayWords)
)

func setOf(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			words[word] = true
		}
		return words
	})
}

// isOrdinary is true of a word that a question may hold for another reason than to name a job.
func isOrdinary(word string) bool { return ordinary()[word] || isCue(word) }

// isEveryday also has the words that are rarely a name, and so are one wherever a job has it.
func isEveryday(word string) bool { return isOrdinary(word) || everyday()[word] }

// otherWords returns those that are not usual in a question about one's own jobs, such as "scratch" or "headroom".
func otherWords(question string) []string {
	return slices.DeleteFunc(wordsOf(question), func(word string) bool {
		return len(word) <= 2 || word == nameMark || hasDigit(word) || isEveryday(word)
	})
}
