import { type IAgentRuntime, Service } from "@elizaos/core";

export interface ClientInstance {
  stop(runtime: IAgentRuntime): Promise<unknown>;
}

export interface Client {
  name?: string;
  config?: Record<string, unknown>;
  start(runtime: IAgentRuntime): Promise<unknown>;
  stop?(runtime: IAgentRuntime): Promise<unknown>;
}

/** Makes a service of a client. 1.x starts no clients. */
export function clientService(client: Client, name = client.name ?? "client"): typeof Service {
  return class ClientService extends Service {
    static override serviceType = name;
    capabilityDescription = `The ${name} client`;
    private started: unknown;

    static override async start(runtime: IAgentRuntime): Promise<Service> {
      const service = new ClientService(runtime);
      service.started = await client.start(runtime);
      return service;
    }

    async stop(): Promise<void> {
      const instance = this.started as Partial<ClientInstance> | undefined;
      await (instance?.stop ? instance.stop(this.runtime) : client.stop?.(this.runtime));
    }
  };
}

/** Lets 1.x, which wants a class, start an instance that the plugin made itself. */
export function serviceClass(instance: Service & { initialize(runtime: IAgentRuntime): unknown }): typeof Service {
  abstract class Starter extends Service {
    static override serviceType = (instance.constructor as typeof Service).serviceType;

    static override async start(runtime: IAgentRuntime): Promise<Service> {
      await instance.initialize(runtime);
      return instance;
    }
  }
  return Starter;
}
