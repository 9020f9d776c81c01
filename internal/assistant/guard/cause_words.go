//nolint:misspell // It has German, French and Spanish.
package guard

import (
	"regexp"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// The patterns match a sentence in lower case, with a space around each word and none of its hyphens.

// causeWording is how English, German, French and Spanish name a cause.
type causeWording struct {
	cause job.Cause
	claim func() *regexp.Regexp
	// topic is found in any true explanation of it.
	topic func() *regexp.Regexp
}

const (
	gap       = `(?:\S+ ){0,3}?`
	memoryRun = `(?:ran|run|running|was|were|went|got) out of (?:\w+ )?(?:memory|ram)|out.of.memory|oom|(?:exceed\w*|hit|reached|outgrew) ` + gap + `memory|(?:memory|ram) (?:ran out|was exhausted|was exceeded)` +
		`|(?:too little|not enough|insufficient|lack of) (?:\w+ )?(?:memory|ram)|(?:needed more|(?:killed|terminated) for using too much) (?:memory|ram)|memory (?:leak|exhaustion)` +
		`|(?:zu wenig|nicht genug|nicht genügend|mehr) (?:gpu )?\S*speicher|\S*speichermangel\S*|\S*speicher\S* ` + gap + `(?:ausging|ausgegangen|überschritten|erschöpft|aus|nicht (?:aus|ge)?reicht\S*)` +
		`|(?:manqu\S+|faute|à court|pas assez|trop peu|dépassement) de mémoire|mémoire (?:insuffisante|saturée|épuisée)|dépassé ` + gap + `mémoire` +
		`|(?:sin|falta de|faltó|poca) memoria|memoria insuficiente|(?:agot\S+|superó|excedió) ` + gap + `memoria`
	absent = `(?:missing|not (?:be )?found|not installed|not (?:be )?loaded|not exist|unavailable|fehlt\S*|nicht (?:gefunden|geladen|installiert)|manqu\S+|introuvable|absente?|pas (?:été )?(?:trouvée?|chargée?|installée?)` +
		`|faltante|falta\S*|no (?:se )?(?:encontr\S+|existe|exist[ií]a|estaba instalad\S+|pudo cargar))`
	lacking = `(?:missing|(?:could not|couldn't|cannot|can't|did not|didn't|failed to) (?:find|load|import|open)|fehlend\S*|fehlte?|manqu\S+|falta\S*|faltó|no (?:se )?(?:encontró|pudo cargar))`
)

func words(pattern string) func() *regexp.Regexp { return text.Pattern(` (?:` + pattern + `) `) }

func missing(thing string) string {
	return lacking + ` (?:\S+ ){0,2}?(?:` + thing + `)|(?:` + thing + `) ` + gap + absent
}

const software = `modul|módulo|packag|paket|paquet|librar|biblio|command|befehl|comando|program|install|load|lad|charg|carg|import|environ|umgebung|entorno|path|pfad|chemin|ruta|find|found|fund|trouv|encontr`

var causeWordings = []causeWording{
	{job.CauseGPUOutOfMemory, words(`(?:cuda|gpu) (?:ran )?out of memory|out of (?:gpu|video) memory|out of vram|gpu memory ` + gap + `(?:full|ran out|exhausted)`), text.Pattern(`memor|speicher|mémoire|gpu|ram|batch`)},
	{job.CauseOutOfMemory, words(memoryRun), text.Pattern(`mem|speicher|mémoire| ram |gib|mib|gio| oom|heap|more than|outgr|reserv|request`)},
	{job.CauseTimeout, words(`timed out|time ?out|(?:ran|run|running) out of (?:wall ?)?time|(?:hit|reach\w+|exceed\w+) ` + gap + `(?:time limit|wall ?time|time)|(?:time limit|wall ?time) ` + gap + `(?:reached|exceeded|expired|ran out)` +
		`|zeitüberschreitung|(?:zeit|laufzeit|\S*zeitlimits?) ` + gap + `(?:erreicht\S*|überschritt\S*|abgelaufen|ablief|ausging)|(?:erreichte|überschritt) ` + gap + `\S*zeitlimit|wegen ` + gap + `\S*zeitlimits?` +
		`|(?:atteint|dépassé|dépassement) ` + gap + `(?:temps|durée|délai)|manqu\S+ de temps|(?:temps|délai) ` + gap + `(?:écoulé|dépassée?|atteinte?)` +
		`|(?:alcanz\S+|super[óa]\S*|exced\S+|agot\S+) ` + gap + `tiempo|(?:sin|falta de) tiempo`), text.Pattern(`time|limit|límite|long|zeit|lang|temps|durée|délai|tiempo|hour|minut| h `)},
	{job.CauseDiskFull, words(`(?:disk|quota|scratch|filesystem|file system|storage) ` + gap + `(?:full|exceeded|filled up)|full (?:disk|quota|filesystem)|(?:out of|no) (?:disk )?space|exceed\w+ ` + gap + `quota` +
		`|(?:festplatte|platte|dateisystem|quota|speicherplatz) ` + gap + `(?:voll|überschritten)|kein speicherplatz|(?:disque|quota) ` + gap + `(?:plein|dépassé|saturé)|(?:disco|cuota) ` + gap + `(?:llen[oa]|superada|excedida)|sin espacio`),
		text.Pattern(`dis[kqc]|quota|cuota|space|espac|writ|platte|platz|schreib|écri|escrib|full|voll`)},
	{job.CauseMissingModule, words(missing(`modules?|modul[es]?|módulos?`)), text.Pattern(software)},
	{job.CauseMissingPackage, words(missing(`packages?|dependency|\S*pakete?s?|paquets?|paquetes?`) + `|failed import|import error|modulenotfounderror`), text.Pattern(software)},
	{job.CauseMissingLibrary, words(missing(`library|libraries|\S*bibliothek|bibliothèque|biblioteca|librería`)), text.Pattern(software)},
	{job.CauseCommandNotFound, words(missing(`command|executable|befehls?|commande|comando`)), text.Pattern(software)},
	{job.CauseFileNotFound, words(missing(`files?|folder|directory|input|\S*datei|fichier|archivo|fichero`) + `|(?:wrong|bad|incorrect) (?:file )?path|falsche[rn]? pfad\S*|mauvais chemin|ruta incorrecta`),
		text.Pattern(`file|folder|director|path|exist|find|found|datei|ordner|pfad|fichier|dossier|chemin|archivo|fichero|ruta|carpeta`)},
	{job.CausePermissionDenied, words(`permission (?:was )?denied|(?:no|lacked|lacking|denied|wrong) ` + gap + `permissions?|permissions? (?:error|problem)|(?:keine|fehlende[nr]?) \S*(?:berechtigung|rechte)\S*|zugriff verweigert|permission refusée|droits insuffisants|permiso denegado|(?:sin|falta de) permisos?`),
		text.Pattern(`permis|access|allow|right|recht|zugriff|droit|accès|acceso|writ`)},
	{job.CauseNoGPU, words(`(?:found|saw) no (?:usable )?gpu|no (?:usable )?gpu was (?:found|visible)|(?:could not|couldn't) (?:find|see) (?:a|any) gpu|keine gpu ` + gap + `(?:gefunden|fand)|aucun gpu|no encontró ` + gap + `gpu`), text.Pattern(`gpu|cuda`)},
	{job.CauseIllegalInstruction, words(`illegal instruction|(?:built|compiled) for (?:another|a different)|(?:illegale|ungültige)\S* (?:instruktion|anweisung)|instruction illégale|instrucción ilegal`), text.Pattern(`instru|pro[cz]es|cpu|buil|compil|kompil`)},
	{job.CauseLaunchFailure, words(`(?:ranks|mpi) ` + gap + `(?:could not|failed to) (?:be )?(?:start\w*|connect|reach|launch)|mpi (?:error|failure|fehler)\S*|network (?:error|failure|problem)|netzwerkfehler\S*|(?:erreur|panne) (?:mpi|réseau)|(?:error|fallo) de (?:mpi|red)`), text.Pattern(`ran[kg]|mpi|start|launch|connect|verbind|pro[cz]es`)},
	{job.CauseCrash, words(`segfault\w*|segmentation (?:fault|violation)|sigsegv|speicherzugriffsfehler\S*|erreur de segmentation|(?:violación|fallo) de segment\S+`), text.Pattern(`crash|seg|signal|señal|memory|absturz|stürz|plant|program`)},
	{job.CauseNodeFailure, words(`node\S* (?:\d\S* )?(?:failed|failure|crashed|died|went down|was down)|(?:failed|faulty|broken|bad) node|hardware (?:fault|failure|problem|error)|(?:knotenausfall|hardwarefehler)\S*|(?:nodes|\S*knoten) ` + gap + `(?:ausgefallen|ausfiel|defekt)` +
		`|(?:panne|défaillance) (?:matérielle|` + gap + `(?:nodes|nœud))|(?:nodes|nœud) ` + gap + `(?:en panne|défaillant)|(?:fallo|caída) ` + gap + `(?:nodes|nodo|hardware)|(?:nodes|nodo) (?:falló|se cayó)`), text.Pattern(`nod|knoten|nœud|hardware|matéri|machine`)},
	{job.CausePreempted, words(`pre ?empt(?:ed|ion)|verdrängt|préempt\S+|desalojad\S+|expropiad\S+`), text.Pattern(`empt|priorit|prioridad|dräng|other job|another`)},
	{job.CauseCancelled, words(`(?:was|were|been|got|you|admin|administrator|someone) cancell?ed|(?:stopped|killed) by (?:an|the) admin\w*|storniert|(?:admin\S*|ihnen|dir|manuell) abgebrochen|annulée?|cancelad[oa]|canceló`), text.Pattern(`cancel|admin|you|jobcoach|idle|core|gpu|abgebrochen|annul`)},
}

var (
	aboutGPU   = words(`gpu\S*|vram|cuda|grafik\S*`)
	failing    = words(`fail(?:ed|s|ing)?|died|dies|dying|crash(?:ed|es)|killed|ended|stopped|fehlgeschlagen|fehl|scheiterte|gescheitert|abgebrochen|beendet|abgestürzt|échou\S+|planté|tué|arrêté|interrompu|falló|fallan?|fallaron|fallado|murió|terminó|detenido`)
	because    = words(`because|due to|caused by|owing to|as a result of|(?:cause|reason|culprit) (?:is|was)|weil|wegen|aufgrund|(?:ursache|grund) (?:ist|war)|car|parce \S+|faute de|à cause|en raison|cause (?:est|était)|porque|debido|a causa|causa (?:es|fue)|por (?:falta|un|una)`)
	namesCause = words(`(?:cause|reason|culprit|ursache|grund|causa) (?:is|was|ist|war|est|était|es|fue)`)
	// inPast is true of a sentence that tells what happened, and not what can.
	inPast = words(`\w\w+ed|was|were|ran|hit|got|had|went|did|could not|couldn't|wurden?|war|waren|hat|haben|hatte|ist|ging|fehlte|konnte|reichte|erreichte|überschritt|a|ont|était|été|est|\S+ó|\S+aron|fue|ha|estaba|faltaba`)
	// vague is all that may be said of a cause that is not known.
	vague    = text.Pattern(`exit|code|error|fehler|erreur|código|script|skript|log|unknown|known|unbekannt|inconnu|desconocid|same|something|itself`)
	denial   = words(`not|no|never|nor|neither|none|nothing|without|\w+n't|rather than|instead of|nicht|kein\S*|weder|nichts|n'\S+|ne|pas|aucune?|ni|sans|ningún|ninguna?|tampoco`)
	supposes = words(`if|when|whenever|unless|whether|would|could|might|may|can|will|should|such as|like|say|example|instance|perhaps|maybe|possibl\w+|often|typical\w*|usual\w*|common\w*|suggests?|points? to|check|look for|risk|avoid|prevent|before|otherwise|in case|guess|either|so that` +
		`|wenn|falls|ob|könnten?|kann|würde|vielleicht|möglich\S*|etwa|beispiel\S*|oft|häufig\S*|typisch\S*|meist\S*|deutet|prüfe\S*|damit|sonst|risiko` +
		`|si|s'il|pourrait|peut|comme|exemple|souvent|suggère|vérifie\S*|risque|éviter|sinon|podría|puede|quizás?|tal vez|posible\S*|como|ejemplo|menudo|suele|sugiere|comprueb\S+|revis\S+|riesgo|evitar`)
	guesses = words(`probabl\w+|likely|presumably|seems|appears|apparently|wahrscheinlich\S*|vermutlich|wohl|sans doute|semble|seguramente|parece`)
)
