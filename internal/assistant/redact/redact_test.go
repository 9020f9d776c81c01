package redact

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/property"
)

// The tests' secrets are put together from parts, so that no scanner takes them for real.
const (
	password = "Tr0ub4" + "dor-x9"
	filler   = "aB3dE5gH7jK9mN1p" + "Q3sT5vW7yZ9bC1dE3fG5"
	begin    = "-----BEGIN OPENSSH PRIVATE" + " KEY-----"
	end      = "-----END OPENSSH PRIVATE" + " KEY-----"
)

// places have a § where the secret goes.
var places = []string{
	`export DB_PASSWORD=§`, `PGPASSWORD="§" psql -h db`, `MYSQL_PWD='§'; mysql`, `export HF_TOKEN=§ # mine`, `PASS=§`,
	`export AWS_SECRET_ACCESS_KEY=§`, `export WANDB_API_KEY=§`, `cd x&&TOKEN=§ ./run`, `# old: API_KEY=§`, `SSHPASS=§ sshpass -e ssh host`,
	`#SBATCH --export=ALL,API_TOKEN=§`, `#PBS -v KEYWORD=a,PASSWORD=§`, `#SBATCH --export=ALL,DATA_PATH=/x,API_TOKEN=§`,
	`#SBATCH --wrap="PASSWORD=§ ./run"`, `singularity run --env SECRET_KEY=§ x.sif`, `setenv DB_PASSWORD §`, `java -Ddb.password=§ -jar x.jar`,
	`TOKEN=${TOKEN:-§}`, `PASSWORD="${1:-§}"`, `: "${DB_PASSWORD:=§}"`, `ARGS="--password=§"`,
	`tool --password § --threads 4`, `tool --api-key=§`, `tool --token "§"`, `wget --http-password=§ x`, `  --password § \`, `tool --key-file a --password §`,
	`git clone https://alice:§@git.example.edu/x.git`, `redis://:§@db:6379/0`, `ftp://alice@example.edu:§@ftp.example.edu/`,
	`curl "https://example.edu/x?id=3&access_token=§&b=1"`, `wget https://example.edu/x?sig=§`, `odbc "Server=db;Uid=al;Pwd=§;"`,
	`curl -H "Authorization: Bearer §" x`, `curl -H 'authorization: Basic §'`, `curl -H "X-Api-Key: §"`, `curl -H "PRIVATE-TOKEN: §"`,
	`curl -s -u alice:§ https://example.edu`, `  -u alice:§ \`, `lftp -u alice,§ host`, `mysql -u al -p§ db`, `sshpass -p § scp a b:`,
	`docker login -u al -p § reg`, `redis-cli -h db -a §`, `wandb login §`, `unzip -P § x.zip`, `openssl enc -pass §`,
	`aws configure set aws_secret_access_key §`, `machine example.edu login al password §`, `CREATE USER al IDENTIFIED BY '§';`,
	`echo § | docker login --password-stdin`, `echo "§" | kinit alice`, `echo "§" > ~/.pgpass`, `kinit alice <<< §`,
	`password: §`, `aws_secret_access_key = §`, `{"apiKey": "§", "n": 3}`, `os.environ["OPENAI_API_KEY"] = "§"`, `connect(user="al", password="§")`,
	`python -c "login(token='§')"`, `Sys.setenv(GITHUB_PAT = "§")`, `my password is § and it fails`, "set `PASSWORD=§` there",
	"cat > ~/.pgpass <<EOF\n§\nEOF\nsrun ./model", "kinit alice <<-'END'\n\t$PIN\n§\n\tEND\nsrun ./model", "cat > run.yml <<EOF\nthreads: 4\npassword: §\nEOF",
	"PASSWORD=§\r\nsrun ./model\r",
}

var ordinary = []string{
	`#SBATCH --mem=16G`, `#SBATCH -p gpu`, `#SBATCH --mail-user=alice@example.edu`, `#PBS -l select=1:ncpus=4:mem=8gb`,
	`export PATH=/opt/tool/bin:$PATH`, `cd $PWD`, `PWD=/scratch/alice`, `OLDPWD=$PWD`, `PASS=2`, `mkdir -p out`, `pass=first`,
	`export HF_TOKEN=$MY_TOKEN`, `PASSWORD="${DB_PASSWORD}"`, `TOKEN=$(cat ~/.token)`, "TOKEN=`cat ~/.token`", `PASSWORD=${PASSWORD:?set it}`,
	`TOKEN_FILE=/home/alice/token`, `tool --password-file pw.txt`, `SECRET=~/.secret`, `export GOOGLE_APPLICATION_CREDENTIALS=/home/al/key.json`,
	`TOKENIZERS_PARALLELISM=false`, `python run.py --max_tokens 512 --tokenizer bert-base-uncased --pad_token eos --use_auth_token True`,
	`sort --key=2,2n`, `KEY=sample_01`, `STAR --twopassMode Basic`, `bcftools view -i 'FILTER="PASS"'`, `--mail-type=END`,
	`git clone git@github.com:lab/tool.git`, `git clone ssh://git@example.edu:22/x.git`, `https://example.edu:8080/a@b`, `docker://ubuntu:22.04@sha256:abc`,
	`git clone https://al:$TOKEN@example.edu/x`, `curl -H "Authorization: Bearer $TOKEN"`, `curl -u "$USER:$PASSWORD" x`, `mysql -u al -p db`,
	`Never put a password in a script.`, `Use --password to give it, or --token and a file.`, `The password is stored in a file.`, `Authorization: Bearer TOKEN`,
	`password = getpass()`, `token=os.environ["HF_TOKEN"]`, `API_KEY=<your-key>`, `conda activate sk-learn-environment-with-pandas`,
	`git checkout 3f786850e387550fdab836ed7e6dc881de23001b`, `echo "Starting" | tee log`, `echo "pass 2 of 3"`, `password: {{db_password}}`,
	"cat > input.nml <<EOF\n&run steps=100 /\nEOF", "python tokenize.py <<EOF\nsome text\nEOF",
}

func TestSecretsGoAndTheRestStays(t *testing.T) {
	for _, place := range places {
		assert.Equal(t, strings.ReplaceAll(place, "§", Mark), Remove(strings.ReplaceAll(place, "§", password)))
	}
}

func TestOddPasswords(t *testing.T) {
	for written, want := range map[string]string{
		`PASSWORD=letmein`:                        `PASSWORD=[removed]`,
		`openssl rsa -passin pass:letmein`:        `openssl rsa -passin [removed]`,
		`PASSWORD=123456`:                         `PASSWORD=[removed]`,
		`PASSWORD='$ecret99'`:                     `PASSWORD='[removed]'`,
		`PASSWORD="two words \" more" run`:        `PASSWORD="[removed]" run`,
		`PASSWORD=a\ b'c'"d" run`:                 `PASSWORD=[removed] run`,
		`PASSWORD="unclosed9`:                     `PASSWORD=[removed]`,
		`AWS_SECRET_ACCESS_KEY=/K7x` + filler:     `AWS_SECRET_ACCESS_KEY=[removed]`,
		`https://al:p@ss/w0rd@example.edu/`:       `https://al:[removed]@example.edu/`,
		`https://` + filler + `@example.edu/`:     `https://[removed]@example.edu/`,
		`https://hooks.slack.com/services/T0/B/x`: `https://hooks.slack.com/services/[removed]`,
	} {
		assert.Equal(t, want, Remove(written))
	}
}

func TestTokensAreKnownByShape(t *testing.T) {
	for _, token := range []string{
		"ghp" + "_" + filler, "github" + "_pat_" + filler, "glpat" + "-" + filler, "hf" + "_" + filler, "sk" + "-proj-" + filler, "xoxb" + "-" + filler,
		"AKIA" + strings.Repeat("X7", 8), "AIza" + filler, "eyJ" + filler + "." + filler + "." + filler,
	} {
		require.Equal(t, "./run [removed] now", Remove("./run "+token+" now"))
	}
}

func TestPrivateKeys(t *testing.T) {
	for _, place := range []string{
		begin + "\n§\n§\n" + end + "\nsrun ./model",
		`K="` + begin + "\n§\n" + end + `"`,
		`printf "` + begin + `§` + end + `"`,
		begin + "\n§\n§\nsrun ./model # the key was cut short",
	} {
		assert.Equal(t, strings.ReplaceAll(place, "§", Mark), Remove(strings.ReplaceAll(place, "§", filler)))
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, line := range ordinary {
		assert.Equal(t, line, Remove(line))
	}
}

func TestOurDocsAndPromptsStay(t *testing.T) {
	for _, pattern := range []string{"../../../docs/rules.md", "../../../prompts/*.txt", "../../mail/templates/*"} {
		paths, _ := filepath.Glob(pattern)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, string(content), Remove(string(content)), path)
		}
	}
}

func TestJSONStaysValid(t *testing.T) {
	document := func(secret string) string {
		data, _ := json.Marshal(map[string]any{"script": "a=1\nPASSWORD=\"" + secret + "\"\nsrun x", "token": secret, "cores": 4})
		return string(data)
	}
	require.JSONEq(t, document(Mark), RemoveFromJSON(document(password)))
}

func TestAnySecretAmongAnyLines(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(ordinary), 0, 5)
		secret := rapid.StringMatching(`[A-Z][A-Za-z0-9_+-]{8,40}[0-9]`).Draw(t, "secret")
		script := strings.Join(append(append(lines.Draw(t, "before"), rapid.SampledFrom(places).Draw(t, "place")), lines.Draw(t, "after")...), "\n")
		require.Equal(t, strings.ReplaceAll(script, "§", Mark), Remove(strings.ReplaceAll(script, "§", secret)))
	})
}

func FuzzRemove(f *testing.F) {
	for _, seed := range append(places, ordinary...) {
		f.Add(strings.ReplaceAll(seed, "§", password))
	}
	f.Add(begin + "\n" + filler + "\n" + end)
	f.Fuzz(func(t *testing.T, s string) {
		once := Remove(s)
		require.Equal(t, once, Remove(once))
		require.Equal(t, strings.Count(s, "\n"), strings.Count(once, "\n"))
		document, _ := json.Marshal(map[string]string{s: s})
		require.True(t, json.Valid([]byte(RemoveFromJSON(string(document)))))
	})
}

func BenchmarkRemove(b *testing.B) {
	bench.SizesWithPeak(b, 4, func(b *testing.B, kibibytes int) {
		script := strings.Repeat(strings.Join(ordinary, "\n")+"\n", kibibytes*10)[:kibibytes<<10]
		for b.Loop() {
			Remove(script)
		}
	})
}
