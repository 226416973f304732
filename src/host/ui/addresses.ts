import type { SessionState } from '../../core/session/backend';
import { portOf } from '../../core/verdict/addresses';

/** The usual ports of SQL Server, Oracle, MySQL, PostgreSQL, RabbitMQ, Redis, Cassandra, Kafka, Memcached and MongoDB. */
const DATABASE_PORTS = [1433, 1521, 3306, 33060, 5432, 5433, 5672, 6379, 9042, 9092, 11211, 27017];
/** A command that is only a database's server, on whatever port. */
const DATABASE_COMMAND =
  /^(?:exec |\w+=\S* )*['"]?(?:\S*[\\/])?(?:postgres|redis-server|valkey-server|mysqld|mariadbd|mongod|memcached)['"]?(?: [^;&|]*)?$/;

/** A run's addresses, without those that only stand for a database's port, which a browser can do nothing with. */
export function addressesToOpen({
  run,
  declared,
  command,
}: Pick<SessionState, 'run' | 'declared' | 'command'>): string[] {
  const isDatabase = DATABASE_COMMAND.test(declared?.command ?? command ?? '');
  return (run?.addresses ?? []).filter((address) => {
    const port = portOf(address);
    return address !== `http://localhost:${port}/` || !(isDatabase || DATABASE_PORTS.includes(port));
  });
}
