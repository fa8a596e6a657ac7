solutions: []
