import type { IAgentRuntime, Media, Service } from "@elizaos/core";

export interface IAwsS3Service {
  uploadFile(
    path: string,
    folder: string,
    signed: boolean,
    expiresIn: number,
  ): Promise<{ success: boolean; url?: string; error?: string }>;
  generateSignedUrl(name: string, expiresIn: number): Promise<string>;
}

export interface IBrowserService extends Service {
  getPageContent(url: string, runtime: IAgentRuntime): Promise<Record<"title" | "description" | "bodyContent", string>>;
  closeBrowser(): Promise<void>;
}

export interface IPdfService extends Service {
  convertPdfToText(pdf: Uint8Array): Promise<string>;
}

export interface ISpeechService extends Service {
  generate(runtime: IAgentRuntime, text: string): Promise<import("node:stream").Readable>;
}

export interface ITranscriptionService extends Service {
  transcribe(audio: ArrayBuffer): Promise<string | null>;
  transcribeLocally(audio: ArrayBuffer): Promise<string | null>;
  transcribeAttachment(audio: ArrayBuffer): Promise<string | null>;
  transcribeAttachmentLocally(audio: ArrayBuffer): Promise<string | null>;
}

export interface IVideoService extends Service {
  isVideoUrl(url: string): boolean;
  fetchVideoInfo(url: string): Promise<Media>;
  downloadVideo(video: Media): Promise<string>;
  processVideo(url: string, runtime: IAgentRuntime): Promise<Media>;
}
