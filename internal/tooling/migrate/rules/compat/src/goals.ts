import type { IAgentRuntime, Task, UUID } from "@elizaos/core";

export enum GoalStatus {
  DONE = "DONE",
  FAILED = "FAILED",
  IN_PROGRESS = "IN_PROGRESS",
}

export interface Objective {
  id?: string;
  description: string;
  completed: boolean;
}

export interface Goal {
  id?: UUID;
  roomId: UUID;
  userId: UUID;
  name: string;
  status: GoalStatus;
  objectives: Objective[];
}

export interface GoalQuery {
  agentId?: UUID;
  roomId: UUID;
  userId?: UUID | null;
  onlyInProgress?: boolean;
  count?: number;
}

/** Keeps each goal as a task. These lack the tag "queue", so nothing runs them. */
export function goalsOf(runtime: IAgentRuntime) {
  const tags = ["goal"];
  const goalOf = (task: Task) => ({ id: task.id, ...(task.metadata?.goal as Goal) });
  const tasksOf = async (id?: UUID) => (await runtime.getTasks({ tags })).filter((task) => goalOf(task).id === id);
  async function change(id: UUID | undefined, changes: Partial<Goal>): Promise<void> {
    for (const task of await tasksOf(id)) {
      if (task.id) await runtime.updateTask(task.id, { metadata: { goal: { ...goalOf(task), ...changes } } });
    }
  }
  async function remove(tasks: Task[]): Promise<void> {
    for (const task of tasks) {
      if (task.id) await runtime.deleteTask(task.id);
    }
  }
  return {
    async createGoal(goal: Goal): Promise<void> {
      const { name, roomId } = goal;
      const worldId = (await runtime.getRoom(roomId))?.worldId ?? runtime.agentId;
      await runtime.createTask({ name, description: name, roomId, worldId, tags, metadata: { goal } });
    },
    async getGoals({ roomId, userId, onlyInProgress, count }: GoalQuery): Promise<Goal[]> {
      return (await runtime.getTasks({ roomId, tags }))
        .map(goalOf)
        .filter((goal) => !userId || goal.userId === userId)
        .filter((goal) => !onlyInProgress || goal.status === GoalStatus.IN_PROGRESS)
        .slice(0, count || undefined);
    },
    updateGoal: (goal: Goal) => change(goal.id, goal),
    updateGoalStatus: ({ goalId, status }: { goalId: UUID; status: GoalStatus }) => change(goalId, { status }),
    removeGoal: async (goalId: UUID) => remove(await tasksOf(goalId)),
    removeAllGoals: async (roomId: UUID) => remove(await runtime.getTasks({ roomId, tags })),
  };
}
