# shellcheck shell=bash
# Fetches the libraries of the Kafka suite, and compiles its programs.  Any warning is an error.
# shellcheck disable=SC2154 # $cache is from packages.sh

kafka_tests=test/e2e/kafka

# The release of Debezium that the suite runs.
export SCHEMAREG_DEBEZIUM=${SCHEMAREG_DEBEZIUM:-3.7.1}

# fetch_jars PROJECT FOLDER
fetch_jars() {
	MAVEN_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' mvn --batch-mode --quiet \
		--file "$kafka_tests/$1/pom.xml" -Ddebezium.version="$SCHEMAREG_DEBEZIUM" \
		dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$2"
}

make_jars() { fetch_jars java "$1"; }
make_broker() { fetch_jars broker "$1"; }

# compile_java FOLDER
compile_java() {
	need_programs javac:default-jdk-headless mvn:maven
	install_missing
	local name
	name=jars-$SCHEMAREG_DEBEZIUM-$(digest "$kafka_tests/java/pom.xml")
	cached "$name" make_jars
	export SCHEMAREG_CLASSPATH="$1:$cache/$name/*"
	# The two warnings left out are about the libraries' own manifests and annotations.
	javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -Xlint:all,-path,-classfile -proc:none \
		-Werror --release 17 -d "$1" -cp "$SCHEMAREG_CLASSPATH" "$kafka_tests"/java/*.java
}

# prepare_kafka_programs FOLDER: the tests find them by the variables that this exports.
prepare_kafka_programs() {
	compile_java "$1"

	local name
	name=broker-$(digest "$kafka_tests/broker/pom.xml")
	cached "$name" make_broker
	export SCHEMAREG_BROKER_CLASSPATH="$cache/$name/*"

	export SCHEMAREG_GO_CLIENT=$1/go-client
	[[ -z $(gofmt -l "$kafka_tests/go") ]] || die "run gofmt on $kafka_tests/go"
	go -C "$kafka_tests/go" vet
	go -C "$kafka_tests/go" build -buildvcs=false -o "$SCHEMAREG_GO_CLIENT"
}
