// Package pki issues the certificates of an installation.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
)

const (
	lifetime = 3650 * 24 * time.Hour
	// skew lets a machine whose clock is behind accept a new certificate.
	skew = time.Hour
)

// Pair is a certificate and its private key, in PEM.
type Pair struct {
	Cert, Key []byte
}

// NewCA returns a self-signed authority that can issue only leaves.
func NewCA(name string) (Pair, error) {
	return create(&x509.Certificate{
		Subject:        pkix.Name{CommonName: name},
		IsCA:           true,
		MaxPathLenZero: true,
		KeyUsage:       x509.KeyUsageCertSign,
	}, nil)
}

// NewClient returns a self-signed client certificate, which a server trusts by listing it.
func NewClient(name string) (Pair, error) {
	return create(&x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, nil)
}

// Server issues a certificate for hosts, which are DNS names or IP addresses.
func (ca Pair) Server(hosts ...string) (Pair, error) {
	return ca.issue(hosts, x509.ExtKeyUsageServerAuth)
}

// Peer is like Server, for a server that also dials others of its kind.
func (ca Pair) Peer(hosts ...string) (Pair, error) {
	return ca.issue(hosts, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth)
}

func (ca Pair) issue(hosts []string, usage ...x509.ExtKeyUsage) (Pair, error) {
	if len(hosts) == 0 {
		return Pair{}, errors.New("a server certificate needs a host name")
	}
	issuer, err := tls.X509KeyPair(ca.Cert, ca.Key)
	if err != nil {
		return Pair{}, fmt.Errorf("read the certificate authority: %w", err)
	}
	if !issuer.Leaf.IsCA {
		return Pair{}, fmt.Errorf("%q is not a certificate authority", issuer.Leaf.Subject)
	}
	leaf := &x509.Certificate{
		Subject:     pkix.Name{CommonName: hosts[0]},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: usage,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		} else if host == "" || strings.ContainsAny(host, ":/ ") {
			return Pair{}, fmt.Errorf("%q is neither a DNS name nor an IP address", host)
		} else {
			leaf.DNSNames = append(leaf.DNSNames, host)
		}
	}
	return create(leaf, &issuer)
}

// create signs a template with issuer, or with its own new key if that is nil.
func create(template *x509.Certificate, issuer *tls.Certificate) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	now := time.Now()
	template.NotBefore, template.NotAfter, template.BasicConstraintsValid = now.Add(-skew), now.Add(lifetime), true
	cert, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return Pair{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Pair{}, err
	}
	return Pair{
		Cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		Key:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}, nil
}

// Verify reports why a client that trusts only ca would refuse a server
// certificate for any of hosts.
func (ca Pair) Verify(cert []byte, hosts ...string) error {
	block, _ := pem.Decode(cert)
	if block == nil {
		return errors.New("not a PEM certificate")
	}
	leaf, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca.Cert)
	_, err = leaf.Verify(x509.VerifyOptions{Roots: roots})
	for _, host := range hosts {
		err = errors.Join(err, leaf.VerifyHostname(host))
	}
	return err
}
