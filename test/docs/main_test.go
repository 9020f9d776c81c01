package docs

import (
	"log"
	"os"
	"testing"
)

// TestMain runs the tests in the folder that they are about.
func TestMain(m *testing.M) {
	if err := os.Chdir("../../docs"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
