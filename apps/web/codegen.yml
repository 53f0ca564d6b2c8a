# Types each query of the app from the printed schema. Paths start at the repository's root.
schema: schema.graphql
documents: apps/web/src/**/*.{ts,tsx}
generates:
  apps/web/src/generated/:
    preset: client
    presetConfig: { fragmentMasking: false }
    config:
      documentMode: string
      enumsAsTypes: true
      skipTypename: true
      useTypeImports: true
      scalars: { Instant: string, JSON: unknown }
