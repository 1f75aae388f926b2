reader:
  functions:
    counterexamples: |
      's', '"string"'
    sample: "'s'"
  routes: |
    POST /schemareg/v1/subjects/s/counterexamples {"schema": "\"string\""}
    GET /schemareg/v1/subjects/s/versions/1/sample?seed=1
