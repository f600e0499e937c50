format_version: 1
controllers: [pid]
scenarios: [nominal, fc2]
vary: {duration_s: 10}
