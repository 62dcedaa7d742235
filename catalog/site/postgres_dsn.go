//go:build !wasm

package site

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// libpqKeys has the keys of libpq that pgx would send to the server as settings, each with the variable that stands
// in for it. Those that nothing here reads only tune, or offer a way to log in that the server can refuse.
var libpqKeys = map[string]string{
	"hostaddr": "PGHOSTADDR", "fallback_application_name": "", "replication": "", "load_balance_hosts": "",
	"keepalives": "", "keepalives_idle": "", "keepalives_interval": "", "keepalives_count": "", "tcp_user_timeout": "",
	"gssencmode": "PGGSSENCMODE", "gsslib": "", "gssdelegation": "", "requirepeer": "PGREQUIREPEER",
	"requiressl": "PGREQUIRESSL", "sslcompression": "", "sslkeylogfile": "", "sslcrl": "PGSSLCRL", "sslcrldir": "PGSSLCRLDIR",
	"ssl_min_protocol_version": "PGSSLMINPROTOCOLVERSION", "ssl_max_protocol_version": "PGSSLMAXPROTOCOLVERSION",
	"scram_client_key": "", "scram_server_key": "",
	"oauth_issuer": "", "oauth_client_id": "", "oauth_client_secret": "", "oauth_scope": "", "oauth_ca_file": "",
}

// postgresConfig is a DSN as pgx reads it, and the values of [libpqKeys].
type postgresConfig struct {
	*pgconn.Config
	keys map[string]string
}

// parsePostgresDSN reads any DSN that libpq does.
func parsePostgresDSN(dsn string) (*pgconn.Config, error) {
	c, err := splitDSN(dsn)
	if err != nil {
		return nil, err
	}
	// These two change what pgx makes of the other keys.
	if addresses := c.keys["hostaddr"]; addresses != "" && filepath.IsAbs(c.Host) {
		dsn = withKey(dsn, "host", addresses)
	}
	if c.keys["requiressl"] == "1" && slices.ContainsFunc(c.attempts(), func(a *pgconn.FallbackConfig) bool { return a.TLSConfig == nil }) {
		dsn = withKey(dsn, "sslmode", "require")
	}
	if c, err = splitDSN(dsn); err != nil {
		return nil, err
	}
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, connectTimeout)
	if name := cmp.Or(c.RuntimeParams["application_name"], c.keys["fallback_application_name"]); name != "" {
		c.RuntimeParams["application_name"] = name
	}
	// A request is decoded before any SET in it runs. Poolers keep this setting for each client.
	c.RuntimeParams["client_encoding"] = "UTF8"
	if err := cmp.Or(c.refuseUnkept(), c.setAddresses(), c.setKeepAlive(), c.setTLSVersions()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadDSN, err)
	}
	return c.Config, nil
}

func splitDSN(dsn string) (postgresConfig, error) {
	config, err := pgconn.ParseConfig(dsn)
	if err != nil || splitsPassword(dsn) {
		return postgresConfig{}, fmt.Errorf("%w: expected postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with signs such as @ and / "+
			"in a password written as %%40 and %%2F, or host=HOST dbname=DATABASE; any file that it names must exist", ErrBadDSN)
	}
	c := postgresConfig{config, map[string]string{}}
	for key, variable := range libpqKeys {
		c.keys[key] = cmp.Or(config.RuntimeParams[key], os.Getenv(variable))
		delete(config.RuntimeParams, key)
	}
	return c, nil
}

// withKey overrides a key, in either form of DSN.
func withKey(dsn, key, value string) string {
	switch {
	case !strings.Contains(dsn, "://"):
		return dsn + " " + key + "='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
	case strings.Contains(dsn, "?"):
		dsn += "&"
	default:
		dsn += "?"
	}
	return dsn + key + "=" + url.QueryEscape(value)
}

// attempts lists the ways to connect, in the order in which they are tried.
func (c postgresConfig) attempts() []*pgconn.FallbackConfig {
	return append([]*pgconn.FallbackConfig{{Host: c.Host, Port: c.Port, TLSConfig: c.TLSConfig}}, c.Fallbacks...)
}

// refuseUnkept names a key that asks for a protection or a protocol that we lack.
func (c postgresConfig) refuseUnkept() error {
	if !slices.Contains([]string{"", "disable", "prefer"}, c.keys["gssencmode"]) {
		return errors.New("gssencmode can only be disable or prefer; encrypt with sslmode")
	}
	if !slices.Contains([]string{"", "0", "false", "off", "no"}, strings.ToLower(c.keys["replication"])) {
		return errors.New("replication is not supported")
	}
	for _, attempt := range c.attempts() {
		if c.keys["requirepeer"] != "" && filepath.IsAbs(attempt.Host) {
			return errors.New("requirepeer is not supported: the owner of a socket is not checked")
		}
		for _, key := range []string{"sslcrl", "sslcrldir"} {
			if c.keys[key] != "" && attempt.TLSConfig != nil {
				return fmt.Errorf("%s is not supported: revoked certificates are not checked", key)
			}
		}
	}
	return nil
}

// setAddresses has hostaddr answer for the name service. The names still serve for certificates and passwords.
func (c postgresConfig) setAddresses() error {
	if c.keys["hostaddr"] == "" {
		return nil
	}
	var hosts []string
	for _, attempt := range c.attempts() {
		hosts = append(hosts, attempt.Host)
	}
	hosts = slices.Compact(hosts)
	addresses, known := strings.Split(c.keys["hostaddr"], ","), map[string][]string{}
	if len(hosts) > 1 && len(hosts) != len(addresses) {
		return fmt.Errorf("hostaddr has %d addresses for %d hosts", len(addresses), len(hosts))
	}
	for i, address := range addresses {
		if host := hosts[i%len(hosts)]; net.ParseIP(address) != nil {
			known[host] = append(known[host], address)
		} else if address != "" {
			return errors.New("hostaddr must be a numeric address")
		}
	}
	lookUp := c.LookupFunc
	c.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		if known[host] != nil {
			return known[host], nil
		}
		return lookUp(ctx, host)
	}
	return nil
}

func (c postgresConfig) setKeepAlive() error {
	numbers := map[string]int{"keepalives": 1}
	for _, key := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		if text := c.keys[key]; text != "" {
			n, err := strconv.ParseInt(text, 10, 32)
			if err != nil {
				return fmt.Errorf("%s must be a whole number", key)
			}
			numbers[key] = int(n)
		}
	}
	// With a negative KeepAlive, the configuration alone decides.
	dialer := net.Dialer{Timeout: c.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   numbers["keepalives"] != 0,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}
	c.DialFunc = dialer.DialContext
	return nil
}

func (c postgresConfig) setTLSVersions() error {
	versions := map[string]uint16{"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}
	least, leastOK := versions[strings.ToLower(c.keys["ssl_min_protocol_version"])]
	most, mostOK := versions[strings.ToLower(c.keys["ssl_max_protocol_version"])]
	if !leastOK || !mostOK {
		return errors.New("ssl_min_protocol_version and ssl_max_protocol_version run from TLSv1 to TLSv1.3")
	}
	for _, attempt := range c.attempts() {
		if attempt.TLSConfig != nil {
			attempt.TLSConfig.MinVersion, attempt.TLSConfig.MaxVersion = least, most
		}
	}
	return nil
}

// splitsPassword reports whether a URL has signs in its password that would make part of it pass for a host or a
// database, which errors name.
func splitsPassword(dsn string) bool {
	_, rest, isURL := strings.Cut(dsn, "://")
	end := strings.LastIndexByte(rest, '@')
	if !isURL || end < 0 {
		return false
	}
	before := rest[:end]
	if _, query, found := strings.Cut(before, "?"); found && strings.Contains(query, "=") {
		return false
	}
	return strings.Contains(before, ":") && strings.ContainsAny(before, "/?#@")
}
