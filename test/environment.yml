# The tests' Python packages, for conda-forge.  requirements.txt names the same for pip.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - python-confluent-kafka>=2.14,<3
  - cryptography
  - mypy>=1.20,<2
  - openapi-spec-validator
  - psycopg>=3.2,<4
  - pytest>=9,<10
  - pytest-timeout
  - pytest-xdist
  - pyyaml
  - ruff>=0.16,<0.17
  # To install the command.
  - hatchling
  - pip
  # For the console, and for confluent-kafka's ENCRYPT rules.  conda-forge lacks these.
  # grpcio-tools is a protoc that has editions, and cramjam has the codecs of Avro files.
  - pip: [playwright, hkdf, tink, grpcio-tools>=1.76, cramjam]
  # What cli/pyproject.toml names, and the types of one.
  - click>=8.2,<9
  - httpx>=0.28,<1
  - pathspec>=1,<2
  - rich>=13
  - types-pyyaml
  # What confluent-kafka's extras bring with pip.
  - attrs
  - authlib
  - avro
  - cachetools
  - certifi
  - fastavro
  - googleapis-common-protos
  - jsonschema
  - orjson
  - protobuf
  - pyrsistent
  - requests
