import type { Character } from "@elizaos/core";
import type { Parsed } from "./json";

export interface ChatConfig {
  shouldIgnoreBotMessages?: boolean;
  shouldIgnoreDirectMessages?: boolean;
  shouldRespondOnlyToMentions?: boolean;
  shouldOnlyJoinInAllowedGroups?: boolean;
  allowedChannelIds?: string[];
  allowedGroupIds?: string[];
  messageSimilarityThreshold?: number;
  isPartOfTeam?: boolean;
  teamLeaderId?: string;
  teamAgentIds?: string[];
  teamMemberInterestKeywords?: string[];
  autoPost?: {
    enabled?: boolean;
    mainChannelId?: string;
    announcementChannelIds?: string[];
    pinnedMessagesGroups?: string[];
    monitorTime?: number;
    inactivityThreshold?: number;
    minTimeBetweenPosts?: number;
  };
}

export interface Profile {
  id: string;
  username: string;
  screenName: string;
  bio: string;
  nicknames?: string[];
}

export enum TranscriptionProvider {
  OpenAI = "openai",
  Deepgram = "deepgram",
  Local = "local",
}

export interface ImageSettings {
  width?: number;
  height?: number;
  count?: number;
  steps?: number;
  numIterations?: number;
  seed?: number;
  cfgScale?: number;
  guidanceScale?: number;
  negativePrompt?: string;
  stylePreset?: string;
  modelId?: string;
  jobId?: string;
  hideWatermark?: boolean;
  safeMode?: boolean;
}

export interface Voice {
  model?: string;
  url?: string;
  elevenlabs?: { voiceId: string } & Partial<
    Record<"model" | "stability" | "similarityBoost" | "style" | "useSpeakerBoost", string>
  >;
}

/** What had a type in a 0.x character, and 1.x leaves to its settings. */
export interface CharacterSettings {
  clientConfig?: Partial<Record<"discord" | "slack" | "telegram", ChatConfig>>;
  twitterProfile?: Profile;
  instagramProfile?: Profile;
  nft?: { prompt: string };
  imageSettings?: ImageSettings;
  voice?: Voice;
  chains?: Record<string, Parsed[]>;
  transcription?: TranscriptionProvider;
  model?: string;
  embeddingModel?: string;
}

/** A character's settings. A key that is still at the top of the character counts too. */
export function settingsOf(character: Character | undefined): CharacterSettings {
  return { ...character, ...character?.settings } as CharacterSettings;
}
