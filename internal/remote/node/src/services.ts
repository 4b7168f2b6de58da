import { setTimeout as delay } from "node:timers/promises";
import type { IAgentRuntime, Service, ServiceTypeName } from "@elizaos/core";
import type { Context, Runtime } from "./context.ts";
import { ignorable, messageOf } from "./errors.ts";

/** A subclass of Service or, since 2.0, any object of this shape. */
interface ServiceDefinition {
  serviceType: string;
  start(runtime: IAgentRuntime): Promise<Service>;
  registerSendHandlers?(runtime: IAgentRuntime, service: Service): void;
  stopRuntime?(runtime: IAgentRuntime): Promise<void>;
}

const defaultStartupTimeoutMs = 30_000;
/** How much of its time to start the agent spends waiting for services. Slower ones join it when they are ready. */
const waitingShare = 2 / 3;

export function createServices({ peer, registry, runtime }: Context) {
  let initialize = () => {};
  const initialized = new Promise<void>((resolve) => {
    initialize = resolve;
  });
  let isInitialized = false;
  const launches: { type: string; service: Promise<Service> }[] = [];
  const running: { definition: ServiceDefinition; service: Service }[] = [];

  const ofType = <T extends Service>(type: string) => (runtime.services.get(type as ServiceTypeName) ?? []) as T[];

  async function launch(definition: ServiceDefinition): Promise<Service> {
    await initialized;
    const type = definition.serviceType;
    try {
      const service = await definition.start(runtime);
      if (!service) throw new Error("its start method returned nothing, and must return the service");
      running.push({ definition, service });
      runtime.services.set(type as ServiceTypeName, [...ofType(type), service]);
      definition.registerSendHandlers?.(runtime, service);
      registry.add({ kind: "service", type, description: service.capabilityDescription }, service);
      return service;
    } catch (error) {
      registry.add({ kind: "service", type, error: messageOf(error) }, undefined);
      throw error;
    }
  }

  /** Starts every service registered so far, concurrently. One that fails or is slow holds up no other. */
  async function start(): Promise<void> {
    isInitialized = true;
    initialize();
    const timeoutMs = Number(runtime.getSetting("STARTUP_TIMEOUT_MS")) || defaultStartupTimeoutMs;
    const timer = new AbortController();
    const overdue = delay(timeoutMs * waitingShare, undefined, { signal: timer.signal }).then(() => {
      const waiting = launches.map(({ type }) => type).filter((type) => !runtime.hasService(type));
      runtime.logger.warn({ services: waiting.join(", ") }, "going on without services that have not started");
    });
    await Promise.race([Promise.allSettled(launches.map(({ service }) => service)), overdue]);
    timer.abort();
  }

  const members = {
    initPromise: initialized,
    initialize: () => initialized,
    services: new Map(),

    async registerService(definition: ServiceDefinition) {
      if (!definition.serviceType || typeof definition.start !== "function") {
        runtime.logger.warn(
          { plugin: registry.owner },
          "a service was left out: give it a static serviceType and start",
        );
        return;
      }
      // What a service sets in motion outlives the request that started it.
      const service = ignorable(peer.detached(() => launch(definition)));
      launches.push({ type: definition.serviceType, service });
      if (isInitialized) await service;
    },

    getService: <T extends Service>(type: string) => ofType<T>(type)[0] ?? null,
    getServicesByType: ofType,
    getAllServices: () => runtime.services,
    getRegisteredServiceTypes: () => [...runtime.services.keys()],
    hasService: (type) => ofType(type).length > 0,

    async getServiceLoadPromise(type) {
      await initialized;
      const started = ofType(type)[0];
      if (started) return started;
      const candidates = launches.filter((launched) => launched.type === type).map(({ service }) => service);
      if (candidates.length > 0) return Promise.any(candidates).catch(({ errors }) => Promise.reject(errors[0]));
      const elsewhere = registry.mirrored("service").find((service) => service.type === type);
      throw new Error(
        elsewhere
          ? `the service ${type} of ${elsewhere.plugin} runs in another process: add its npm package as npm:NAME`
          : `no plugin has a service of type ${type}: add the plugin that provides it`,
      );
    },

    async stop() {
      for (const { definition, service } of running.splice(0).reverse()) {
        try {
          await service.stop?.();
          await definition.stopRuntime?.(runtime);
        } catch (error) {
          runtime.logger.warn({ service: definition.serviceType, error: messageOf(error) }, "a service failed to stop");
        }
      }
      runtime.services.clear();
    },
  } satisfies Partial<Runtime>;
  return { members, start };
}
