reconcilers: []
