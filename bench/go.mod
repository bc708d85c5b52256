module github.com/agentica-go/agentica/bench

go 1.26.0

require github.com/agentica-go/agentica v0.0.0

replace github.com/agentica-go/agentica => ../
