// RUN: DIAGNOSTICS

// expected-error-re @+1 {{unreg{{[[:alpha:]]+[[:space:]]}}operation '{{[^[:digit:]']+[]0-9[]+}}'}}
pto.nonsense42

// -----
// An escaped bracket opens nothing.
// expected-error-re @+1 {{operation '{{a\.b\[[[:upper:]]\]}}'}}
"a.b[C]"() : () -> ()
