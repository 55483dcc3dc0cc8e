name: everyagent
version: "$version"
description: $description
