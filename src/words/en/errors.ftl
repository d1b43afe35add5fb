## Errors of the configuration and of the store
