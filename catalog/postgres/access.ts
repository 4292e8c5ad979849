import { defineAccess } from "../access.ts";
import type { Connection } from "../connection.ts";

export const PostgresAccess = defineAccess(
  "PostgresAccess",
  {
    name: "postgres",
    title: "Postgres",
    help: "A server that exists already. The fields are the parts of postgres://user:password@host:port/database.",
    acquisition: [
      {
        kind: "static",
        fields: [
          { name: "host", label: "Host", public: true, host: true },
          { name: "port", label: "Port", public: true, default: "5432" },
          { name: "database", label: "Database", public: true },
          { name: "user", label: "User", public: true },
          { name: "password", label: "Password" },
          {
            name: "sslmode",
            label: "SSL mode",
            public: true,
            default: "require",
            help: "require, verify-ca and verify-full all check the server's certificate. disable uses no TLS.",
          },
        ],
      },
    ],
    signIn: async (account: Connection, signal) => (await import("./pool.ts")).signIn(account, signal),
  },
  "A connection to an existing Postgres server.",
);
