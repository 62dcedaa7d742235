//go:build !wasm

package site

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// parseMySQLDSN reads mysql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE.
func parseMySQLDSN(dsn string) (*mysql.Config, error) {
	malformed := fmt.Errorf("%w: expected mysql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with signs such as @ and / "+
		"in a password written as %%40 and %%2F", ErrBadDSN)
	u, err := url.Parse(dsn)
	if err != nil || splitsPassword(dsn) || len(u.Path) < 2 {
		return nil, malformed
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, malformed
	}
	c := mysql.NewConfig()
	c.User, c.DBName = u.User.Username(), u.Path[1:]
	c.Passwd, _ = u.User.Password()
	c.Net, c.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	c.Timeout, c.TLSConfig, c.MultiStatements, c.Logger = connectTimeout, "preferred", true, &mysql.NopLogger{}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if err := setMySQLOption(c, key, options.Get(key)); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrBadDSN, err)
		}
	}
	if c.TLS != nil && options.Has("tls") && c.TLSConfig != "true" {
		return nil, fmt.Errorf("%w: with tls_ca, tls can only be true", ErrBadDSN)
	}
	return c, nil
}

func setMySQLOption(c *mysql.Config, key, value string) error {
	switch key {
	case "password":
		c.Passwd = value
	case "socket":
		c.Net, c.Addr = "unix", value
	case "connect_timeout":
		seconds, err := strconv.ParseUint(value, 10, 16)
		if c.Timeout = time.Duration(seconds) * time.Second; err != nil || seconds == 0 {
			return errors.New("connect_timeout is a number of seconds")
		}
	case "tls":
		modes := []string{"true", "skip-verify", "preferred", "false"}
		if c.TLSConfig = value; !slices.Contains(modes, value) {
			return errors.New("tls is one of " + strings.Join(modes, ", "))
		}
	case "tls_ca":
		c.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		if certificates, err := os.ReadFile(value); err != nil || !c.TLS.RootCAs.AppendCertsFromPEM(certificates) {
			return errors.New("tls_ca must name a file of certificates in PEM format")
		}
	default:
		return fmt.Errorf("there is no option %.40q; there are connect_timeout, password, socket, tls and tls_ca", key)
	}
	return nil
}
