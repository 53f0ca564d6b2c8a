import { Controller, Get, ServiceUnavailableException } from '@nestjs/common';
import { Ledger } from '#ledger';
import { formatInstant } from '#time';

@Controller('health')
export class HealthController {
  constructor(private readonly ledger: Ledger) {}

  @Get()
  async health(): Promise<{ status: 'ok'; last_event_received: string | null }> {
    const { lastEventReceived } = await this.ledger.status().catch(() => {
      throw new ServiceUnavailableException({ status: 'unavailable' });
    });
    return {
      status: 'ok',
      last_event_received: lastEventReceived === null ? null : formatInstant(lastEventReceived),
    };
  }
}
