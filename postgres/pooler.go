package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Crows listens, locks and keeps settings on its connections, so a pooler such as PgBouncer must give
// each a session of its own. One that has none left lets a client in and then says nothing.

// ownConnections is how many a server opens beside its main pool: two small pools, and two listeners.
const ownConnections = choresPoolSize + jobsPoolSize + 2

var errSharedSessions = errors.New("a pooler such as PgBouncer shares its sessions among clients, and Crows needs its own for LISTEN and locks, " +
	"so set pool_mode = session for this database, or connect to PostgreSQL directly")

// noSession is the error of a connection that a pooler left waiting.
type noSession struct{ needed int32 }

func (e noSession) Error() string {
	return fmt.Sprintf("it accepts connections and then does not answer, as PgBouncer does when its pool is used up, "+
		"so raise default_pool_size to %d for each Crows server or command, or lower pool_max_conns in the database URL", e.needed)
}

// backend gives the process that serves a connection now. It leaves nothing behind in the session.
func backend(ctx context.Context, conn *pgconn.PgConn) (string, error) {
	results, err := conn.Exec(ctx, `SELECT pg_backend_pid()`).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[0].Rows[0][0]), nil
}

// demandSessions makes a new connection fail if it gets no session in the time allowed for connecting.
func demandSessions(config *pgxpool.Config) {
	timeout, needed := config.ConnConfig.ConnectTimeout, config.MaxConns+ownConnections
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		_, err := backend(soon, conn)
		if err != nil && soon.Err() != nil {
			return noSession{needed}
		}
		return err
	}
}

// behindPooler reports whether there is a pooler. It refuses one that has too few sessions for a server,
// or that shares them: there two connections are served by the same process, or one by several.
func behindPooler(ctx context.Context, config *pgxpool.Config) (bool, error) {
	backends := map[string]bool{}
	for opened := 1; opened <= int(config.MaxConns)+ownConnections; opened++ {
		conn, err := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
		if err != nil {
			return false, err
		}
		defer conn.Close(ctx)
		for range 3 {
			pid, err := backend(ctx, conn)
			if err != nil || pid == strconv.FormatUint(uint64(conn.PID()), 10) { // a pooler makes up the one that it announces
				return false, err
			}
			if backends[pid] = true; len(backends) != opened {
				return true, errSharedSessions
			}
		}
	}
	return true, nil
}

// takeSessions opens all connections of the pools at once. If another server has taken the sessions
// meanwhile, this one thus fails at its start, and not later under load.
func takeSessions(ctx context.Context, pools ...*pgxpool.Pool) error {
	for _, pool := range pools {
		for range pool.Config().MaxConns {
			conn, err := pool.Acquire(ctx)
			if err != nil {
				return err
			}
			defer conn.Release()
		}
	}
	return nil
}
