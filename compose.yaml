# Two replicas on one PostgreSQL, behind Caddy. docs/hosting/install.md has the .env file that this needs.
services:
  pursefold:
    build: .
    restart: unless-stopped
    deploy:
      replicas: 2
    stop_grace_period: 35s
    env_file: .env
    volumes:
      - data:/data
    environment:
      PURSEFOLD_BASE_URL: ${PURSEFOLD_BASE_URL:?the address that people open}
      PURSEFOLD_SECRET_KEY: ${PURSEFOLD_SECRET_KEY:?at least 32 random characters}
      PURSEFOLD_DATABASE_URL: postgresql://pursefold:${POSTGRES_PASSWORD:?random letters and digits}@postgres/pursefold
      # The replicas publish no port, so only Caddy reaches them from these networks.
      PURSEFOLD_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16,10.0.0.0/8
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pursefold
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?random letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=pursefold]
      interval: 5s
      retries: 20

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports:
      - "80:80"
      - "443:443"
    environment:
      PURSEFOLD_BASE_URL: ${PURSEFOLD_BASE_URL:?the address that people open}
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  postgres:
  certificates:
