package guard

import (
	"strings"
	"sync"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

type unit string

const (
	plain     unit = ""
	cores     unit = "cores"
	memory    unit = "memory"
	duration  unit = "time"
	gpus      unit = "gpus"
	nodes     unit = "nodes"
	percent   unit = "percent"
	coreHours unit = "core-hours"
	sizeHours unit = "GiB-hours"
	gpuHours  unit = "GPU-hours"
	jobCount  unit = "jobs"
	tasks     unit = "tasks"
	jobID     unit = "job id"
	line      unit = "line"
	ratio     unit = "times"
	// literal is a date, or a number that cannot be read, and matches only its own text.
	literal unit = "literal"
)

type scaled struct {
	unit
	scale float64
}

// units has those of English, and the inflected ones of German, French and Spanish that package locale lacks.
var units = sync.OnceValue(func() map[string]scaled {
	all := map[string]scaled{}
	for words, unitInfo := range map[string]scaled{
		"core cores cpu cpus vcpus thread threads threaded processor processors rank ranks kern kerne kernen cœur cœurs coeur coeurs núcleo núcleos": {cores, 1},
		"kib kb kilobyte kilobytes":                                      {memory, float64(job.KiB)},
		"mib mb mo mio megabyte megabytes":                               {memory, float64(job.MiB)},
		"g gib gb go gio gig gigs gigabyte gigabytes":                    {memory, float64(job.GiB)},
		"t tib tb terabyte terabytes":                                    {memory, float64(job.TiB)},
		"s sec secs second seconds sekunden secondes segundos":           {duration, 1},
		"m min mins minute minutes minuten minuto minutos":               {duration, 60},
		"h hr hrs hour hours std stunde stunden heure heures hora horas": {duration, 3600},
		"d day days tag tage tagen jour jours día días":                  {duration, 86400},
		"week weeks woche wochen semaine semaines semana semanas":        {duration, 7 * 86400},
		"task tasks tâches tareas":                                       {tasks, 1},
		"gpu gpus":                                                       {gpus, 1},
		"node nodes knoten nœud nœuds nodo nodos":                        {nodes, 1},
		"% percent prozent pourcent":                                     {percent, 1},
		"kernstunden":                                                    {coreHours, 1},
		"jobs runs":                                                      {jobCount, 1},
		"x × times fold":                                                 {ratio, 1},
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = unitInfo
		}
	}
	return all
})

var numberWords = sync.OnceValue(func() map[string]float64 {
	all := map[string]float64{"single": 1, "dozen": 12, "hundred": 100, "thousand": 1000, "million": 1e6}
	for i, word := range strings.Fields("zero " + text.Ones + " " + text.Tens) {
		all[word] = float64(max(i, (i-18)*10))
	}
	return all
})

var fractions = map[string]float64{"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fifth": 5, "fifths": 5, "tenth": 10, "tenths": 10}

const (
	determiners = " the its your those these all their den der die des les los las "
	// betweenNumberAndUnit may stand as in "16 requested cores".
	betweenNumberAndUnit = " requested reserved allocated idle unused busy available full whole more other remaining extra physical wasted lost completed finished recent similar failed array mpi openmp "
	hedges               = " about around roughly approximately nearly almost some barely ~ ≈ etwa rund knapp ungefähr environ unos unas aproximadamente "
	clauseEnds           = " , : and but while whereas so which because since unless if when | — – und aber et mais y pero "

	usedCues = " used uses using peak peaked peaking kept busy ran took lasted consumed averaged average efficiency efficient utilization utilisation usage " +
		"utilized utilised touched finished completed reached elapsed runtime genutzt verwendet nutzte lief utilisé usó utilizó "
	usedOrSuggestedCues = " use need needs needed "
	requestedCues       = " requested asked reserved allocated booked currently angefordert reserviert demandé réservé solicitó pidió solicitados "
	askingCues          = " request requests requesting ask asks asking limit allocation set "
	suggestedCues       = " suggest suggests suggested suggestion recommend recommends recommended recommendation advice advise try enough suffice plenty genügen reichen suffisent bastan fordern nächsten prochaine demandez próxima solicite "
	idleCues            = " idle unused wasted waste wasting lost left spare ungenutzt inutilisés "
	changeCues          = " change changing reduce reducing lower lowering replace cut cutting drop dropping raise increase swap switch becomes shrink "
)
