// Package style keeps out the packed code that no linter of ours reports.
package style

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// maxOperands bounds the parts that && and || may join in one expression.
const maxOperands = 4

func TestCodeIsNotPacked(t *testing.T) {
	checked := 0
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		checked++
		for _, problem := range problemsIn(t, path, nil) {
			t.Error(strings.TrimPrefix(problem, "../../"))
		}
		return nil
	}))
	assert.Greater(t, checked, 100)
}

func TestPackedCodeIsToldFromPlainCode(t *testing.T) {
	for statement, isPacked := range map[string]bool{
		"if err := f(); err != nil {}":             false,
		"if x.y, err = f(); err != nil {}":         false,
		"if _, ok = m[k]; !ok {}":                  false,
		"if a && b || c && d {}":                   false,
		"if _ = f(); isFile {}":                    true,
		"if n++; n > 3 {}":                         true,
		"if all = append(all, x); len(all) > 3 {}": true,
		"if x := f(); y {}":                        true,
		"if a {} else if f(); b {}":                true,
		"switch n++; {}":                           true,
		"if a && (b || c) && !(d || e) {}":         true,
		"return a || b || c || d || e":             true,
	} {
		problems := problemsIn(t, "example.go", "package p; func _() {"+statement+"}")
		assert.Equal(t, isPacked, len(problems) > 0, statement)
	}
}

func problemsIn(t *testing.T, path string, source any) (problems []string) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	report := func(node ast.Node, problem string) {
		problems = append(problems, fmt.Sprintf("%s: %s", positions.Position(node.Pos()), problem))
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.IfStmt:
			if n.Init != nil && !servesCondition(n.Init, n.Cond) {
				report(n, "move this if's first statement to a line of its own")
			}
		case *ast.SwitchStmt:
			if n.Init != nil && !isDeclaration(n.Init) {
				report(n, "move this switch's first statement to a line of its own")
			}
		case *ast.BinaryExpr:
			if operands(n) > maxOperands {
				report(n, "name a part of this condition")
				return false
			}
		}
		return true
	})
	return problems
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE && len(assignment.Rhs) == 1
}

// servesCondition is true of a declaration that the condition reads, and of a call whose outcome it tests.
func servesCondition(statement ast.Stmt, condition ast.Expr) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) > 1 {
		return false
	}
	isRead := func(target ast.Expr) bool { return mentions(condition, target) }
	if assignment.Tok == token.DEFINE {
		return slices.ContainsFunc(assignment.Lhs, isRead)
	}
	last := assignment.Lhs[len(assignment.Lhs)-1]
	return isRead(last) && (len(assignment.Lhs) > 1 || nameOf(last) == "err")
}

func nameOf(node ast.Node) string {
	if identifier, ok := node.(*ast.Ident); ok {
		return identifier.Name
	}
	return ""
}

func mentions(within, target ast.Expr) bool {
	for node := range ast.Preorder(within) {
		if nameOf(node) != "" && nameOf(node) == nameOf(target) {
			return true
		}
	}
	return false
}

func operands(expression ast.Expr) int {
	switch e := ast.Unparen(expression).(type) {
	case *ast.UnaryExpr:
		return operands(e.X)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return operands(e.X) + operands(e.Y)
		}
	}
	return 1
}
