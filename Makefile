.PHONY: build test report vet lint golden

build: ## Write bin/kwhy
	go build -ldflags '-s -w' -o bin/kwhy ./cmd/kwhy

report: build ## Write report.html for the example bundle
	bin/kwhy analyze testdata/shop/bundle.tar.gz --output report.html

test: ## Run the tests
	go test ./...

vet: ## Type-check the source, tests included
	go vet -tags browser ./...

lint: ## Run golangci-lint
	golangci-lint run ./...
