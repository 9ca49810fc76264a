// Package release checks today's programs against stores and backups that released versions wrote.
// testdata/freeze makes those files.
package release
