// Generate builds the playground's site where the command embeds it. It runs in the folder of package playground.
package main

import (
	"context"
	"log"
	"os"

	"github.com/planwright/planwright/cmd/planwright/internal/playground"
)

func main() {
	const repository, site = "../../../..", "prebuilt/site"
	log.SetFlags(0)
	if err := os.RemoveAll(site); err != nil {
		log.Fatal(err)
	}
	if err := playground.Build(context.Background(), repository, site); err != nil {
		log.Fatal(err)
	}
}
