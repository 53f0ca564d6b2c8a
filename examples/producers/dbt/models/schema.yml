version: 2
models:
  - name: country_totals
    description: Settled payments by the customer's country.
    columns:
      - name: country
        description: A two-letter code.
        data_tests: [not_null, unique]
      - name: total
        description: In euros.
