package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"crows.example/crows/internal/store"
)

const (
	defaultPoolSize = 8
	choresPoolSize  = 4
	jobsPoolSize    = 2
	// sessionPrefix and a server's id are the application_name of all its connections.
	sessionPrefix = "crows "
)

// wellFormed rules out a URL whose password, for want of escapes, would be read as a part of the
// host or the database, and so be shown in errors.
var wellFormed = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)

// parse never passes on pgx's error, which quotes the URL.
func parse(url string, id int64) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url)
	config, err := pgxpool.ParseConfig(url)
	if err != nil || !wellFormed.MatchString(url) {
		return nil, errors.New("the database URL cannot be read, so write it as postgres://user:password@host:5432/database, " +
			"with any @, /, ?, # or % in the password percent-encoded, and check its options and the files that they name")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	config.ConnConfig.RuntimeParams["application_name"] = sessionPrefix + strconv.FormatInt(id, 10)
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	demandSessions(config)
	return config, nil
}

// settings are made on each connection once it is open, since a pooler would refuse or drop them as
// parameters of its start.
//   - The SQL counts on each statement seeing what was committed while it waited for a lock.
//   - Plans are kept, and one made while a table was small would go on reading all of it.
//   - PostgreSQL ends a transaction that says nothing for so many milliseconds (0: never), so that
//     a server which freezes does not keep a nest or the queue locked.
const settings = `SET default_transaction_isolation = 'read committed'; SET enable_seqscan = off; SET jit = off;
	SET idle_in_transaction_session_timeout = %d; %s`

func newPool(ctx context.Context, config *pgxpool.Config, patience time.Duration, durability string) (*pgxpool.Pool, error) {
	config = config.Copy()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprintf(settings, patience.Milliseconds(), durability))
		return err
	}
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
}

// durablePool gives connections whose commits are on disk, whatever the database's default is.
func durablePool(ctx context.Context, config *pgxpool.Config, patience time.Duration) (*pgxpool.Pool, error) {
	return newPool(ctx, config, patience, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
}

// hastyPool gives connections whose commits do not wait for the disk, for state that mends itself.
func hastyPool(ctx context.Context, config *pgxpool.Config, patience time.Duration, size int32) (*pgxpool.Pool, error) {
	config = config.Copy()
	config.MaxConns, config.MinConns, config.MinIdleConns = size, min(config.MinConns, size), 0
	return newPool(ctx, config, patience, `SET synchronous_commit = off`)
}

// The SQLSTATEs that Crows tells apart.
const (
	deadlock         = "40P01"
	diskFull         = "53100"
	tooManyClients   = "53300"
	noSuchDatabase   = "3D000"
	noSuchSchema     = "3F000"
	notAllowed       = "42501"
	tableExists      = "42P07"
	badAuthorization = "28000"
	badPassword      = "28P01"
)

var fixes = map[string]string{
	tooManyClients:   "raise max_connections, or lower pool_max_conns in the database URL",
	noSuchDatabase:   "make it with createdb",
	noSuchSchema:     "make the schema, or mend search_path",
	notAllowed:       "make this user the database's owner",
	tableExists:      "give Crows a database of its own",
	badAuthorization: "check the user in the database URL, and pg_hba.conf",
	badPassword:      "check the user and the password in the database URL",
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// explain makes one line, with the fix, of a failure that an operator can mend.
func explain(err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case refused && refusal.Code == diskFull:
		return fmt.Errorf("%w, so free some space on PostgreSQL's machine and try again", store.ErrFull)
	case refused && fixes[refusal.Code] != "":
		return fmt.Errorf("%s, so %s", refusal.Message, fixes[refusal.Code])
	}
	if short, ok := errors.AsType[noSession](err); ok {
		return short
	}
	failure, failed := errors.AsType[*pgconn.ConnectError](err)
	if !failed || errors.Is(err, context.Canceled) {
		return err
	}
	cause, _, _ := strings.Cut(failure.Unwrap().Error(), "\n") // it has a line for each address tried
	if network, ok := errors.AsType[*net.OpError](err); ok {
		cause = network.Err.Error()
	}
	return fmt.Errorf("PostgreSQL cannot be reached (%s), so check that it runs and that the database URL is right", cause)
}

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
