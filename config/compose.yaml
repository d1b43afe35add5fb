# One receiver on SQLite, behind Caddy. docs/installing.md has the steps.
name: octaforms

services:
  receiver:
    # With IMAGE set in .env, that ready image is used and nothing is built.
    image: ${IMAGE:-}
    build: ..
    restart: unless-stopped
    # Reaps the children that a `command` destination leaves behind.
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    stop_grace_period: 15s
    # Excel exports are built here.
    tmpfs: [/tmp]
    # Folders and not single files, so that an edited or added file is seen and reloaded.
    # The first has receiver.toml and clients/.
    volumes:
      - ./:/config:ro
      - ./secrets:/run/secrets:ro
      - leads:/data
    logging:
      driver: local

  caddy:
    image: caddy:2
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN:?put DOMAIN=forms.example.com in config/.env}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    tmpfs: [/config]
    logging:
      driver: local

volumes:
  leads:
  certificates:
